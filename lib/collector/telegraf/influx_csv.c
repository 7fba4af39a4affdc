/* The CSV that InfluxDB 2 answers a query with: for each table, lines of annotations, a header, and
 * a line for each time of one series. The columns are those of the line protocol. */
#include "collector/format.h"
#include "collector/series_namer.h"
#include "text/number.h"

enum { TIME, VALUE, FIELD, MEASUREMENT, KNOWN_COLUMNS };
static const char *const known_names[] = {"_time", "_value", "_field", "_measurement"};

struct influx_csv {
    struct csv_record names;
    char separator;
    size_t at[KNOWN_COLUMNS];
    struct series_namer namer;
    struct buf word, tags; /* the tags are the cells that named the series of the line before */
    char *node;
    size_t column;
};

static bool is_annotation(const struct line *line)
{
    struct line bare = {.text = line->text + (line->text[0] == '"'),
                        .length = line->length - (line->text[0] == '"')};
    return line_starts_with(&bare, "#group") || line_starts_with(&bare, "#datatype") ||
           line_starts_with(&bare, "#default");
}

static bool is_header(const struct line *line)
{
    return line_holds(line, "_time") && line_holds(line, "_value") && line_holds(line, "_field");
}

static int take_names(struct influx_csv *reader, const struct line *line, struct error *err)
{
    reader->separator = commonest_separator(line->text, line->length);
    reader->tags.length = 0;
    int status = csv_split(&reader->names, line->text, line->length, reader->separator, err);
    for (size_t i = 0; i < KNOWN_COLUMNS && status == 0; i++)
        if ((reader->at[i] = csv_field_index(&reader->names, known_names[i])) == NOT_FOUND &&
            i != MEASUREMENT)
            status = fail(err, "the header has no %s; correct it", known_names[i]);
    if (status < 0)
        reader->names.count = 0;
    return status;
}

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    struct line line = *first;
    while (is_annotation(&line)) {
        enum read_status status = peek_line(rest, &line);
        if (status != READ_OK)
            return status == READ_END ? FORMAT_DIFFERS : FORMAT_UNDECIDED;
    }
    struct influx_csv reader = {0};
    bool matches = is_header(&line) && take_names(&reader, &line, &(struct error){0}) == 0;
    csv_record_free(&reader.names);
    return matches ? FORMAT_MATCHES : FORMAT_DIFFERS;
}

static bool is_tag(const char *name)
{
    return *name && *name != '_' && strcmp(name, "result") != 0 && strcmp(name, "table") != 0;
}

/* Returns whether the line is of another series than the one before. */
static bool starts_series(struct influx_csv *reader, const struct csv_record *record)
{
    struct buf *tags = &reader->word;
    tags->length = 0;
    for (size_t i = 0; i < reader->names.count; i++)
        if (is_tag(csv_field(&reader->names, i)) || i == reader->at[FIELD] ||
            i == reader->at[MEASUREMENT])
            buf_add(tags, csv_field(record, i), strlen(csv_field(record, i)) + 1);
    if (tags->length == reader->tags.length &&
        memcmp(tags->data, reader->tags.data, tags->length) == 0)
        return false;
    reader->tags.length = 0;
    buf_add(&reader->tags, tags->data, tags->length);
    return true;
}

static void add_label(struct influx_csv *reader, const char *name, const char *value)
{
    reader->word.length = 0;
    buf_add_format(&reader->word, "%s=%s", name, value);
    names_add(&reader->namer.labels, buf_text(&reader->word));
}

/* Finds the node, and returns the name of the column. */
static const char *name_series(struct influx_csv *reader, const struct collector_context *context)
{
    const struct csv_record *record = &context->record;
    const char *measurement =
        reader->at[MEASUREMENT] == NOT_FOUND ? "" : csv_field(record, reader->at[MEASUREMENT]);
    add_label(reader, "__name__", measurement);
    for (size_t i = 0; i < reader->names.count; i++)
        if (is_tag(csv_field(&reader->names, i)) && *csv_field(record, i))
            add_label(reader, csv_field(&reader->names, i), csv_field(record, i));
    reader->namer.node_label = text_or(context->options->node, "host");
    free(reader->node);
    reader->node = series_node(&reader->namer);
    return series_field_column(&reader->word, series_column(&reader->namer, reader->node),
                               strlen(measurement), csv_field(record, reader->at[FIELD]));
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct influx_csv *reader = state;
    const struct csv_record *record = &context->record;
    if (is_annotation(line)) {
        reader->names.count = 0;
        return 0;
    }
    if (reader->names.count == 0 && line_holds(line, "error,reference"))
        return fail(err, "InfluxDB's answer ends in an error; run the query again");
    if (reader->names.count == 0 || is_header(line))
        return take_names(reader, line, err);
    double time, value;
    if (csv_split(&context->record, line->text, line->length, reader->separator, err) < 0 ||
        collector_expect_fields(context, reader->names.count, err) < 0 ||
        collector_read_time(&context->times, csv_field(record, reader->at[TIME]), "", "", &time,
                            err) < 0)
        return -1;
    const char *text = csv_field(record, reader->at[VALUE]);
    if (!parse_reading(text, "", &value) && !parse_truth(text, &value))
        return collector_skip(context, "a field that holds text");
    const char *name = starts_series(reader, record) ? name_series(reader, context) : NULL;
    if (reading_start(context->readings, reader->node, NULL, time, err) < 0 ||
        (name && (reader->column = readings_column(context->readings, name, err)) == NOT_FOUND)) {
        reader->tags.length = 0;
        return -1;
    }
    reading_add_at(context->readings, reader->column, value);
    return 0;
}

static void release(void *state)
{
    struct influx_csv *reader = state;
    csv_record_free(&reader->names);
    series_namer_free(&reader->namer);
    buf_free(&reader->word);
    buf_free(&reader->tags);
    free(reader->node);
}

const struct collector_format influx_csv_format = {
    .assembly_mode = READINGS_UNSORTED,
    .state_size = sizeof(struct influx_csv),
    .recognise = recognise,
    .take_line = take_line,
    .free = release,
};
