/* InfluxDB's line protocol, as Telegraf writes it: MEASUREMENT,TAG=VALUE,... FIELD=VALUE,... STAMP.
 * The columns are named as Telegraf names them for Prometheus. */
#include "base/limits.h"
#include "collector/format.h"
#include "collector/series_namer.h"
#include "text/number.h"
#include "text/timestamp.h"

/* Telegraf writes its buffer at once, and the lines of a slow input may follow later ones of the
 * others. So lines are sorted within a round, which a pause or this span of their times ends. */
static const double round_seconds = 30, flush_pause_seconds = 0.25;

struct known_field {
    char *spelling; /* with its equals sign */
    size_t length, column;
};

/* What a measurement and its tags stand for, and the fields of their latest line. */
struct series {
    char *node, *name; /* the name is MEASUREMENT{TAGS} */
    size_t measurement_length;
    struct known_field *fields;
    size_t field_count;
};

struct influx {
    struct series_namer namer;
    struct names spellings;
    struct series *series;
    size_t series_capacity;
    struct buf line, word, column;
    bool has_lines; /* in this round */
    double oldest, newest;
};

/* Returns the first of the marks that is not escaped or quoted, or the end. They include a
 * backslash, and a quote where strings may come. */
static char *find_mark(char *at, const char *marks)
{
    for (bool quoted = false; *(at += strcspn(at, marks)); at++) {
        if (*at == '\\')
            at += at[1] != '\0';
        else if (*at == '"')
            quoted ^= quoted || at[-1] == '=';
        else if (!quoted)
            break;
    }
    return at;
}

static void add_unescaped(struct buf *to, const char *at, const char *end)
{
    for (; at < end; at++) {
        at += *at == '\\' && at + 1 < end && strchr(" ,=", at[1]);
        buf_add_char(to, *at);
    }
}

/* Cuts the line after its tags and after its fields. Returns the fields, or NULL if it has none or
 * no time. */
static char *split_line(char *line, double *time)
{
    char *fields = find_mark(line, " \\");
    if (fields == line || !*fields)
        return NULL;
    *fields++ = '\0';
    char *stamp = find_mark(fields, " \\\"");
    if (!*stamp)
        return NULL;
    *stamp++ = '\0';
    uint64_t ticks;
    if (!parse_count(stamp, &ticks) || *find_mark(fields, "=,\\") != '=')
        return NULL;
    /* Nanoseconds do not fit a double, so whole seconds would come out a little off. */
    const uint64_t billion = 1000000000;
    uint64_t seconds = ticks / billion;
    *time = seconds >= billion / 10 ? (double)seconds + (double)(ticks % billion) / 1e9
                                    : epoch_seconds((double)ticks);
    return fields;
}

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    (void)rest;
    char *text = mem_text(first->text, first->length);
    double time;
    bool matches = *text != '#' && *text != '{' && split_line(text, &time) && !strchr(text, '{');
    free(text);
    return matches ? FORMAT_MATCHES : FORMAT_DIFFERS;
}

/* Makes labels of the measurement and the tags. Returns the measurement's length. */
static size_t take_tags(struct influx *influx, char *at)
{
    static const char name_label[] = "__name__=";
    size_t length = 0;
    for (bool is_first = true; *at; is_first = false) {
        char *end = find_mark(at, ",\\");
        influx->word.length = 0;
        buf_add_text(&influx->word, is_first ? name_label : "");
        add_unescaped(&influx->word, at, end);
        length = is_first ? influx->word.length - strlen(name_label) : length;
        if (is_first || strncmp(buf_text(&influx->word), name_label, strlen(name_label)) != 0)
            names_add(&influx->namer.labels, buf_text(&influx->word));
        at = end + (*end != '\0');
    }
    return length;
}

/* Parses a float, an integer with its suffix, or a truth value. */
static bool parse_value(const char *text, char *end, double *value)
{
    if (!is_digit(*text) && parse_truth(text, value))
        return true;
    if (end > text + 1 && (end[-1] == 'i' || end[-1] == 'u'))
        *--end = '\0';
    return scan_plain_number(text, value) == end || parse_number(text, value);
}

static struct series *find_series(struct influx *influx, char *spelling, struct error *err)
{
    size_t number = names_find(&influx->spellings, spelling);
    if (number != NOT_FOUND)
        return &influx->series[number];
    if (influx->spellings.count == MAX_SERIES) {
        error_set(err, ERROR_DATA, "more than %d series, which is the limit; use fewer",
                  MAX_SERIES);
        return NULL;
    }
    number = names_add(&influx->spellings, spelling);
    RESERVE(influx->series, influx->series_capacity, number + 1);
    struct series *series = &influx->series[number];
    *series = (struct series){.measurement_length = take_tags(influx, spelling)};
    series->node = series_node(&influx->namer);
    series->name = mem_strdup(series_column(&influx->namer, series->node));
    return series;
}

static int learn_field(struct influx *influx, struct readings *readings, struct series *series,
                       size_t place, const char *name, const char *equals, struct error *err)
{
    influx->word.length = 0;
    add_unescaped(&influx->word, name, equals);
    const char *column = series_field_column(&influx->column, series->name,
                                             series->measurement_length, buf_text(&influx->word));
    size_t number = readings_column(readings, column, err), length = (size_t)(equals + 1 - name);
    if (number == NOT_FOUND)
        return -1;
    if (place == series->field_count)
        RESIZE(series->fields, ++series->field_count);
    else
        free(series->fields[place].spelling);
    series->fields[place] = (struct known_field){mem_text(name, length), length, number};
    return 0;
}

/* Fields that hold strings are no metrics, and are left out. */
static int take_fields(struct influx *influx, struct readings *readings, char *at,
                       struct series *series, struct error *err)
{
    for (size_t place = 0; *at;) {
        bool is_known = place < series->field_count && strncmp(at, series->fields[place].spelling,
                                                               series->fields[place].length) == 0;
        char *equals = is_known ? at + series->fields[place].length - 1 : find_mark(at, "=,\\");
        if (*equals != '=' || equals == at)
            return fail(err, "a field is not NAME=VALUE; correct it, or use --skip-bad");
        char *name = at, *end = find_mark(equals, ",\\\"");
        at = end + (*end != '\0');
        *end = '\0';
        if (equals[1] == '"')
            continue;
        double value;
        if (!parse_value(equals + 1, end, &value))
            return fail(err, "the field '%.60s' has no number; correct it, or use --skip-bad",
                        name);
        if (!is_known && learn_field(influx, readings, series, place, name, equals, err) < 0)
            return -1;
        reading_add_at(readings, series->fields[place++].column, value);
    }
    return 0;
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct influx *influx = state;
    if (line->text[0] == '#')
        return 0;
    influx->line.length = 0;
    buf_add(&influx->line, line->text, line->length);
    double time;
    char *text = buf_text(&influx->line), *fields = split_line(text, &time);
    if (!fields || line->unterminated)
        return fail(err, "the line is not a measurement, its fields and a time; correct it, or use "
                         "--skip-bad");
    if (influx->has_lines && time > influx->newest && time > influx->oldest + round_seconds)
        return LINE_STARTS_ROUND;
    influx->oldest = influx->has_lines ? fmin(influx->oldest, time) : time;
    influx->newest = influx->has_lines ? fmax(influx->newest, time) : time;
    influx->has_lines = true;
    influx->namer.node_label = text_or(context->options->node, "host");
    struct series *series = find_series(influx, text, err);
    if (!series || reading_start(context->readings, series->node, NULL, time, err) < 0)
        return -1;
    return take_fields(influx, context->readings, fields, series, err);
}

static double pause_seconds(const void *state)
{
    return ((const struct influx *)state)->has_lines ? flush_pause_seconds : INFINITY;
}

static int end_round(void *state, struct collector_context *context, struct error *err)
{
    (void)context, (void)err;
    ((struct influx *)state)->has_lines = false;
    return 0;
}

static void release(void *state)
{
    struct influx *influx = state;
    for (size_t i = 0; i < influx->spellings.count; i++) {
        struct series *series = &influx->series[i];
        while (series->field_count > 0)
            free(series->fields[--series->field_count].spelling);
        free(series->fields);
        free(series->node);
        free(series->name);
    }
    free(influx->series);
    names_free(&influx->spellings);
    series_namer_free(&influx->namer);
    buf_free(&influx->line);
    buf_free(&influx->word);
    buf_free(&influx->column);
}

const struct collector_format influx_format = {
    .assembly_mode = READINGS_UNSORTED,
    .is_loose = true,
    .state_size = sizeof(struct influx),
    .recognise = recognise,
    .take_line = take_line,
    .pause_seconds = pause_seconds,
    .end_round = end_round,
    .free = release,
};
