/* The JSON that Prometheus answers a query with, or just its list of results: for each series, its
 * labels and its pairs of time and value. */
#include "collector/format.h"
#include "collector/series_namer.h"
#include "format/json_reader.h"
#include "text/number.h"

struct point {
    double time, value;
};

struct prometheus {
    struct json_reader *json;
    struct json_token token; /* the latest */
    struct collector_context *context;
    struct series_namer namer;
    struct point *points;
    size_t point_count, point_capacity;
    struct buf name;
    bool is_answer;
};

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    (void)rest;
    size_t at = 0;
    while (at < first->length && (first->text[at] == '[' || first->text[at] == ' '))
        at++;
    if (at == first->length || is_digit(first->text[at]))
        return memchr(first->text, '[', at) ? FORMAT_MATCHES : FORMAT_DIFFERS;
    return first->text[at] == '{' && (at + 1 == first->length || strchr("\" ", first->text[at + 1]))
               ? FORMAT_MATCHES
               : FORMAT_DIFFERS;
}

static int add_series(struct prometheus *reader, struct error *err)
{
    series_drop_job_labels(&reader->namer);
    char *node = series_node(&reader->namer);
    const char *name = series_column(&reader->namer, node);
    int status = 0;
    for (size_t i = 0; i < reader->point_count && status == 0; i++) {
        status = reading_start(reader->context->readings, node, NULL, reader->points[i].time, err);
        if (status == 0)
            status = reading_add(reader->context->readings, NULL, name,
                                 (struct field){NULL, reader->points[i].value}, err);
    }
    free(node);
    return status < 0 ? fail_at(err, "%s", reader->context->in->name) : 0;
}

/* Moves to the next token of an object or array. Returns 1 for an item, and 0 at the close. */
static int next_item(struct prometheus *reader, struct error *err)
{
    if (json_next(reader->json, true, &reader->token, err) != READ_OK)
        return -1;
    return reader->token.type != JSON_CLOSE;
}

/* Each take_ function below starts at the first token of its value, and stops at the last. */
static int take_labels(struct prometheus *reader, struct error *err)
{
    int status;
    while ((status = next_item(reader, err)) > 0) {
        reader->name.length = 0;
        buf_add_text(&reader->name, reader->token.text);
        if (next_item(reader, err) < 0)
            return -1;
        if (reader->token.type != JSON_STRING)
            return json_unexpected(reader->json, "a text", err);
        buf_add_char(&reader->name, '=');
        buf_add_text(&reader->name, reader->token.text);
        names_add(&reader->namer.labels, buf_text(&reader->name));
    }
    return status;
}

static int next_number(struct prometheus *reader, double *number, bool is_time, struct error *err)
{
    if (next_item(reader, err) < 0)
        return -1;
    if (!parse_number(reader->token.text, number) || (is_time && !isfinite(*number)))
        return json_unexpected(reader->json, is_time ? "a time" : "a number", err);
    return 0;
}

static int take_point(struct prometheus *reader, struct error *err)
{
    if (reader->token.type != JSON_ARRAY)
        return json_unexpected(reader->json, "'['", err);
    RESERVE(reader->points, reader->point_capacity, reader->point_count + 1);
    struct point *point = &reader->points[reader->point_count++];
    if (next_number(reader, &point->time, true, err) < 0 ||
        next_number(reader, &point->value, false, err) < 0)
        return -1;
    int status = next_item(reader, err);
    return status > 0 ? json_unexpected(reader->json, "']'", err) : status;
}

static int take_points(struct prometheus *reader, struct error *err)
{
    int status;
    while ((status = next_item(reader, err)) > 0)
        if (take_point(reader, err) < 0)
            return -1;
    return status;
}

static int take_value(struct prometheus *reader, struct error *err);

static int take_member(struct prometheus *reader, bool *is_series, struct error *err)
{
    enum { METRIC, VALUES, VALUE, HISTOGRAMS, RESULT_TYPE, ERROR_MESSAGE };
    static const char *const members[] = {"metric",     "values", "value", "histograms",
                                          "resultType", "error",  NULL};
    const struct json_token *token = &reader->token;
    size_t member = text_index(members, token->text);
    if (next_item(reader, err) < 0)
        return -1;
    if (member == ERROR_MESSAGE && token->depth == 1 && token->type == JSON_STRING)
        return fail(err, "%s: Prometheus answered with an error: %.200s", reader->context->in->name,
                    token->text);
    if (member == HISTOGRAMS)
        collector_skip(reader->context, "a native histogram");
    reader->is_answer |= member == RESULT_TYPE;
    if (member == METRIC && token->type == JSON_OBJECT) {
        reader->is_answer = *is_series = true;
        return take_labels(reader, err);
    }
    if ((member == VALUES || member == VALUE) && token->type == JSON_ARRAY)
        return (member == VALUES ? take_points : take_point)(reader, err);
    return take_value(reader, err);
}

static int take_value(struct prometheus *reader, struct error *err)
{
    bool is_object = reader->token.type == JSON_OBJECT, is_series = false;
    if (!is_object && reader->token.type != JSON_ARRAY)
        return 0;
    int status = json_check_depth(reader->json, &reader->token, err);
    while (status == 0 && (status = next_item(reader, err)) > 0)
        status = is_object ? take_member(reader, &is_series, err) : take_value(reader, err);
    if (status < 0 || !is_series)
        return status;
    status = add_series(reader, err);
    reader->point_count = 0;
    return status;
}

static int take_all(void *state, struct collector_context *context, struct error *err)
{
    struct prometheus *reader = state;
    reader->context = context;
    reader->namer.node_label = context->options->node;
    reader->json = json_reader_new(context->in);
    enum read_status status;
    while ((status = json_next(reader->json, true, &reader->token, err)) == READ_OK) {
        if (take_value(reader, err) < 0)
            return -1;
        if (!reader->is_answer)
            return fail(err, "%s: this is JSON, but no answer of Prometheus; give CSV or frames",
                        context->in->name);
    }
    if (status == READ_END && context->readings->count == 0)
        return fail(err, "%s: the answer holds no samples; check the query and its times",
                    context->in->name);
    return status == READ_END ? 0 : -1;
}

static void release(void *state)
{
    struct prometheus *reader = state;
    json_reader_free(reader->json);
    buf_free(&reader->name);
    series_namer_free(&reader->namer);
    free(reader->points);
}

const struct collector_format prometheus_format = {
    .assembly_mode = READINGS_UNSORTED,
    .state_size = sizeof(struct prometheus),
    .recognise = recognise,
    .take_all = take_all,
    .free = release,
};
