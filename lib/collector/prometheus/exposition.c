/* The text that a Prometheus exporter answers a scrape with: a line for each series, as
 * NAME{LABEL="VALUE",...} NUMBER [STAMP]. Nothing need mark where a scrape ends, so that is found
 * from a series that comes again, or from a pause. */
#include <ctype.h>

#include "base/note.h"
#include "collector/format.h"
#include "collector/series_namer.h"
#include "text/number.h"
#include "text/timestamp.h"

enum { SPARE_SPELLINGS = 256 };

struct series {
    char *column;
    size_t column_number; /* among the readings'; NOT_FOUND until it has had a value */
    size_t node;          /* its number in `nodes`, or NOT_FOUND */
    uint64_t scrape;      /* the latest that had it, counted from 1 */
};

struct sample {
    size_t series, node, order;
    double value, stamp;
};

struct exposition {
    struct series_namer namer;
    struct names spellings, nodes; /* spellings are the series as their lines give them */
    struct series *series;
    size_t series_capacity;

    struct sample *samples; /* of the present scrape */
    size_t count, capacity, previous_count;
    uint64_t scrapes_ended;
    bool has_stale_columns;
    double arrival;
    size_t host; /* the node of the series that name none, plus one; 0 if unknown */

    char *opener; /* the metric that a scrape begins with, once that is known */
    bool follows_comment, told_of_clock;
    struct buf line, label;
    struct buf family; /* of the latest TYPE line */
    enum family_type { UNTYPED, COUNTER, GAUGE, DISTRIBUTION } family_type;
};

static size_t name_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == ':')
        length++;
    return is_digit(*at) ? 0 : length;
}

static char *after_blanks(char *at)
{
    return at + strspn(at, " \t");
}

/* Returns the end of the name and its labels, or NULL if the line does not start with them. */
static char *series_end(char *line)
{
    char *at = line + name_length(line);
    if (at == line || *after_blanks(at) != '{')
        return at == line ? NULL : at;
    for (bool quoted = false; *at; at++) {
        if (*at == '}' && !quoted)
            return at + 1;
        quoted ^= *at == '"';
        at += quoted && *at == '\\' && at[1];
    }
    return NULL;
}

/* Parses VALUE [STAMP], and ignores an exemplar after them. */
static bool parse_sample(char *text, struct sample *sample)
{
    if (*text != ' ' && *text != '\t')
        return false;
    *strchrnul(text, '#') = '\0';
    char *rest, *value = strtok_r(text, " \t", &rest), *stamp = strtok_r(NULL, " \t", &rest);
    sample->stamp = NAN;
    if (!value || !parse_number(value, &sample->value) || strtok_r(NULL, " \t", &rest))
        return false;
    return !stamp || (is_digit(*stamp) && parse_time(stamp, &sample->stamp));
}

static bool is_metadata(const struct line *line)
{
    return line->length > 7 &&
           (memcmp(line->text, "# HELP ", 7) == 0 || memcmp(line->text, "# TYPE ", 7) == 0);
}

static bool is_sample(const struct line *line)
{
    char *text = mem_text(line->text, line->length), *end = series_end(text);
    bool matches = end && parse_sample(end, &(struct sample){0});
    free(text);
    return matches;
}

/* A CSV file may start with any comment, so the first line that is none must be a sample. One with
 * neither labels nor HELP or TYPE above it could be a header, such as "cpu_temp 1". */
static enum format_match recognise(const struct line *first, struct peek *rest)
{
    struct line line = *first;
    while (line.text[0] == '#') {
        enum read_status status = is_metadata(first) ? peek_line(rest, &line) : READ_END;
        if (status != READ_OK)
            return status == READ_END ? FORMAT_DIFFERS : FORMAT_UNDECIDED;
    }
    if (!is_sample(&line))
        return FORMAT_DIFFERS;
    if (is_metadata(first) || line_holds(&line, "\"}"))
        return FORMAT_MATCHES;
    if (!line_holds(&line, "_") || line_holds(&line, "\t"))
        return FORMAT_DIFFERS;
    enum read_status status = peek_line(rest, &line);
    if (status == READ_WOULD_BLOCK)
        return FORMAT_UNDECIDED;
    return status == READ_END || is_metadata(&line) || is_sample(&line) ? FORMAT_MATCHES
                                                                        : FORMAT_DIFFERS;
}

/* Adds a label's value, which starts after its quote. Returns what follows it, or NULL. */
static char *unquote(char *at, struct buf *to)
{
    for (; *at && *at != '"'; at++) {
        bool is_escape = *at == '\\' && at[1];
        at += is_escape;
        buf_add(to, is_escape && *at == 'n' ? "\n" : at, 1);
    }
    return *at ? at + 1 : NULL;
}

/* An empty label is left out, as Prometheus leaves it out. */
static bool parse_labels(struct exposition *reader, char *at)
{
    struct buf *label = &reader->label;
    label->length = 0;
    buf_add_text(label, "__name__=");
    buf_add(label, at, name_length(at));
    names_add(&reader->namer.labels, buf_text(label));
    at = after_blanks(at + name_length(at));
    while (*at == '{' || *at == ',') {
        at = after_blanks(at + 1);
        size_t length = name_length(at);
        if (length == 0)
            break;
        label->length = 0;
        buf_add(label, at, length);
        buf_add_char(label, '=');
        at = after_blanks(at + length);
        if (*at != '=' || *(at = after_blanks(at + 1)) != '"' || !(at = unquote(at + 1, label)))
            return false;
        if (label->length > length + 1)
            names_add(&reader->namer.labels, buf_text(label));
        at = after_blanks(at);
    }
    return !*at || strcmp(at, "}") == 0;
}

/* `text` follows "# TYPE". */
static void take_type(struct exposition *reader, char *text)
{
    static const char *const types[] = {"counter", "gauge", "histogram", "summary", NULL};
    text = after_blanks(text);
    reader->family.length = 0;
    buf_add(&reader->family, text, name_length(text));
    size_t type = text_index(types, after_blanks(text + name_length(text)));
    reader->family_type =
        type == NOT_FOUND ? UNTYPED : (enum family_type)min_size(COUNTER + type, DISTRIBUTION);
}

/* A gauge is declared only if its name would pass for a counter's. */
static void declare_type(struct exposition *reader, struct readings *readings, const char *spelling)
{
    static const char *const sums[] = {"_bucket", "_sum", "_count", NULL};
    char *name = mem_text(spelling, name_length(spelling));
    size_t length = reader->family.length;
    const char *suffix =
        strncmp(name, buf_text(&reader->family), length) == 0 ? name + length : "other";
    if ((reader->family_type == COUNTER && (!*suffix || strcmp(suffix, "_total") == 0)) ||
        (reader->family_type == DISTRIBUTION && text_index(sums, suffix) != NOT_FOUND))
        readings_declare_type(readings, name, DECLARED_COUNTER);
    if (reader->family_type == GAUGE && !*suffix && glob_matches("*_total", name))
        readings_declare_type(readings, name, DECLARED_GAUGE);
    free(name);
}

/* Returns the series's number, or NOT_FOUND if its labels are malformed. */
static size_t find_series(struct exposition *reader, struct readings *readings, char *spelling)
{
    /* Scrapes list their series in the same order. */
    size_t number = reader->count ? reader->samples[reader->count - 1].series + 1 : 0;
    if (number >= reader->spellings.count || strcmp(reader->spellings.items[number], spelling) != 0)
        number = names_find(&reader->spellings, spelling);
    if (number != NOT_FOUND)
        return number;
    if (!parse_labels(reader, spelling)) {
        names_free(&reader->namer.labels);
        return NOT_FOUND;
    }
    declare_type(reader, readings, spelling);
    series_drop_job_labels(&reader->namer);
    char *node = series_node(&reader->namer);
    number = names_add(&reader->spellings, spelling);
    RESERVE(reader->series, reader->series_capacity, number + 1);
    reader->series[number] =
        (struct series){mem_strdup(series_column(&reader->namer, node)), NOT_FOUND,
                        node ? names_add(&reader->nodes, node) : NOT_FOUND, 0};
    free(node);
    return number;
}

static void forget_series(struct exposition *reader)
{
    for (size_t i = 0; i < reader->spellings.count; i++)
        free(reader->series[i].column);
    names_free(&reader->spellings);
}

static const char *column_of(const struct exposition *reader, const struct sample *sample)
{
    return reader->series[sample->series].column;
}

/* The series that name no node are of the one in node_uname_info, else of the first that is named,
 * else of the same one as in the scrape before. */
static void assign_nodes(struct exposition *reader)
{
    size_t host = NOT_FOUND;
    for (const struct sample *s = reader->samples; s != reader->samples + reader->count; s++)
        if (s->node != NOT_FOUND &&
            (host == NOT_FOUND || strncmp(column_of(reader, s), "node_uname_info", 15) == 0))
            host = s->node;
    if (host != NOT_FOUND)
        reader->host = host + 1;
    for (struct sample *s = reader->samples; s != reader->samples + reader->count; s++)
        if (s->node == NOT_FOUND && reader->host)
            s->node = reader->host - 1;
}

static int by_node_then_order(const void *a, const void *b)
{
    const struct sample *x = a, *y = b;
    return ORDER(x->node, y->node) ?: ORDER(x->order, y->order);
}

static double time_of(struct exposition *reader, const struct input *in, const struct sample *first,
                      const struct sample *end)
{
    double stamp = NAN, node_time = NAN;
    for (const struct sample *s = first; s != end; s++) {
        stamp = fmax(stamp, s->stamp);
        if (strcmp(column_of(reader, s), "node_time_seconds") == 0 && isfinite(s->value))
            node_time = s->value;
    }
    if (!isnan(stamp) || !isnan(node_time) || !in->live)
        return isnan(stamp) ? node_time : stamp;
    if (!reader->told_of_clock)
        note("%s: a scrape holds no time, so it has that of its arrival", in->name);
    reader->told_of_clock = true;
    return reader->arrival;
}

static int add_sample(struct exposition *reader, struct readings *readings,
                      const struct sample *sample, struct error *err)
{
    struct series *series = &reader->series[sample->series];
    if (series->column_number == NOT_FOUND &&
        (series->column_number = readings_column(readings, series->column, err)) == NOT_FOUND)
        return -1;
    reading_add_at(readings, series->column_number, sample->value);
    return 0;
}

/* Makes a reading for each node of the present scrape. */
static int end_scrape(void *state, struct collector_context *context, struct error *err)
{
    struct exposition *reader = state;
    if (reader->count == 0)
        return 0;
    if (reader->has_stale_columns)
        readings_forget_metrics(context->readings);
    assign_nodes(reader);
    if (reader->nodes.count > 1)
        qsort(reader->samples, reader->count, sizeof *reader->samples, by_node_then_order);
    int status = 0;
    const struct sample *sample = reader->samples, *last = sample + reader->count;
    while (sample != last && status == 0) {
        const struct sample *end = sample;
        while (end != last && end->node == sample->node)
            end++;
        status = reading_start(context->readings,
                               sample->node == NOT_FOUND ? NULL : reader->nodes.items[sample->node],
                               NULL, time_of(reader, context->in, sample, end), err);
        for (; sample != end && status == 0; sample++)
            status = add_sample(reader, context->readings, sample, err);
    }
    /* The spellings of one column come and go too, with the labels of jobs. */
    size_t most =
        2 * context->readings->column_names.count * (reader->nodes.count + 1) + SPARE_SPELLINGS;
    reader->has_stale_columns = context->readings->has_retired;
    if (reader->has_stale_columns || reader->spellings.count > most)
        forget_series(reader);
    if (reader->has_stale_columns)
        names_free(&reader->namer.columns);
    reader->previous_count = reader->count;
    reader->count = 0;
    reader->scrapes_ended++;
    return status;
}

/* Exporters sort their metrics by name. So in an input that starts within a scrape, the next scrape
 * starts where the names go back. */
static bool starts_scrape(const struct exposition *reader, size_t series)
{
    const char *spelling = reader->spellings.items[series];
    if (reader->count == 0)
        return false;
    if (reader->series[series].scrape > reader->scrapes_ended)
        return true;
    if (reader->opener)
        return reader->follows_comment && name_length(spelling) == strlen(reader->opener) &&
               strncmp(spelling, reader->opener, name_length(spelling)) == 0;
    const char *before = reader->spellings.items[reader->samples[reader->count - 1].series];
    return reader->follows_comment && spelling[0] < before[0];
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct exposition *reader = state;
    if (line->unterminated)
        return fail(err, "the line is cut short");
    reader->line.length = 0;
    buf_add(&reader->line, line->text, line->length);
    char *text = after_blanks(buf_text(&reader->line));
    if (*text == '#') {
        reader->follows_comment = true;
        if (strncmp(text, "# TYPE ", 7) == 0)
            take_type(reader, text + 7);
        return strcmp(text, "# EOF") == 0 ? end_scrape(reader, context, err) : 0;
    }
    struct sample sample;
    char *end = series_end(text);
    if (!end || !parse_sample(end, &sample))
        return fail(err, "the line is not a metric and its value; correct it, or use --skip-bad");
    *end = '\0';
    reader->namer.node_label = context->options->node;
    if ((sample.series = find_series(reader, context->readings, text)) == NOT_FOUND)
        return fail(err, "a label is not NAME=\"VALUE\"; correct it, or use --skip-bad");
    if (starts_scrape(reader, sample.series)) {
        if (end_scrape(reader, context, err) < 0)
            return -1;
        sample.series = find_series(reader, context->readings, text);
    }
    if (reader->count == 0)
        reader->arrival = collector_arrival_time();
    if (reader->count == 0 && !reader->opener && reader->follows_comment)
        reader->opener = mem_text(text, name_length(text));
    reader->follows_comment = false;
    reader->series[sample.series].scrape = reader->scrapes_ended + 1;
    sample.node = reader->series[sample.series].node;
    sample.order = reader->count;
    RESERVE(reader->samples, reader->capacity, reader->count + 1);
    reader->samples[reader->count++] = sample;
    return 0;
}

static double pause_seconds(const void *state)
{
    const struct exposition *reader = state;
    return collector_pause_seconds(reader->count, reader->previous_count);
}

static void release(void *state)
{
    struct exposition *reader = state;
    forget_series(reader);
    series_namer_free(&reader->namer);
    names_free(&reader->nodes);
    free(reader->series);
    free(reader->samples);
    free(reader->opener);
    buf_free(&reader->line);
    buf_free(&reader->label);
    buf_free(&reader->family);
}

const struct collector_format exposition_format = {
    .assembly_mode = READINGS_ONE_PER_ROW,
    .is_loose = true,
    .state_size = sizeof(struct exposition),
    .recognise = recognise,
    .take_line = take_line,
    .pause_seconds = pause_seconds,
    .end_round = end_scrape,
    .free = release,
};
