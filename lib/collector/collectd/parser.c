/* collectd's csv plugin. It writes a file for each series and day, headed "epoch" and the names of
 * the values; or, to standard output, lines of PUTVAL HOST/PLUGIN/TYPE interval=N TIME:VALUE:... */
#include "collector/collectd/parser.h"

#include <glob.h>

#include "collector/format.h"

#define DATED "*-[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"

/* Each plugin stamps its own values, and they are read one after another. */
#define INSTANT_SECONDS 0.5

/* From types.db: the names that a line of PUTVAL leaves out. The first pattern that fits counts. */
static const struct {
    const char *type, *values;
} value_names[] = {
    {"load", "epoch,shortterm,midterm,longterm"},
    {"if_*", "epoch,rx,tx"},
    {"disk_io_time", "epoch,io_time,weighted_io_time"},
    {"disk_*", "epoch,read,write"},
    {"vmpage_faults", "epoch,minflt,majflt"},
    {"vmpage_io", "epoch,in,out"},
    {"ps_cputime", "epoch,user,syst"},
    {"ps_count", "epoch,processes,threads"},
    {"ps_pagefaults", "epoch,minflt,majflt"},
    {"io_octets", "epoch,rx,tx"},
    {"io_ops", "epoch,read,write"},
};

/* With StoreRates, these hold rates. */
static const char *const cumulative_types[] = {
    "cpu", "if_*", "disk_*", "vmpage_[afi]*", "contextswitch", "fork_rate", "irq", "swap_io", NULL};

struct collectd {
    char *host, *series; /* the series is PLUGIN/TYPE */
    struct csv_record names;
    struct buf column;
    size_t lines;
    double round_start, latest;
};

static bool type_matches(const char *pattern, const char *series)
{
    const char *type = strrchr(series, '/') + 1;
    char *bare = mem_text(type, strcspn(type, "-"));
    bool matches = glob_matches(pattern, bare);
    free(bare);
    return matches;
}

/* Takes the last three parts of a path. Returns whether it has them. */
static bool take_identifier(struct collectd *collectd, const char *path, size_t length)
{
    const char *type = memrchr(path, '/', length);
    const char *plugin = type ? memrchr(path, '/', (size_t)(type - path)) : NULL;
    if (!plugin || memchr(path, '\0', length))
        return false;
    const char *host = memrchr(path, '/', (size_t)(plugin - path));
    host = host ? host + 1 : path;
    free(collectd->host);
    free(collectd->series);
    collectd->host = mem_text(host, (size_t)(plugin - host));
    collectd->series = mem_text(plugin + 1, (size_t)(path + length - plugin - 1));
    return true;
}

static bool take_path(struct collectd *collectd, const char *path)
{
    char *whole = realpath(path, NULL);
    if (whole && glob_matches(DATED ".gz", whole))
        *strrchr(whole, '.') = '\0';
    bool is_taken = whole && glob_matches(DATED, whole) &&
                    take_identifier(collectd, whole, strlen(whole) - strlen("-2026-03-01"));
    free(whole);
    return is_taken;
}

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    return line_starts_with(first, "PUTVAL ") ||
                   (line_starts_with(first, "epoch,") && glob_matches(DATED "*", rest->in->name))
               ? FORMAT_MATCHES
               : FORMAT_DIFFERS;
}

/* A counter is written as a whole number, and a gauge or a rate with decimals. */
static int add_value(struct collectd *collectd, struct readings *readings, const char *name,
                     const char *text, struct error *err)
{
    double value;
    if (!parse_reading(text, "", &value))
        return fail(err, "'%.60s' is not a number; correct it, or use --skip-bad", text);
    if (isnan(value))
        return 0;
    struct buf *column = &collectd->column;
    column->length = 0;
    buf_add_text(column, collectd->series);
    if (strcmp(name, "value") != 0)
        buf_add_format(column, ".%s", name);
    bool is_counter = !strchr(text, '.'), is_rate = false;
    for (const char *const *type = cumulative_types; *type && !is_counter; type++)
        is_rate |= type_matches(*type, collectd->series);
    buf_add_text(column, is_rate ? "/s" : "");
    if (is_counter)
        readings_declare_type(readings, buf_text(column), DECLARED_COUNTER);
    return reading_add(readings, NULL, buf_text(column), (struct field){NULL, value}, err);
}

/* The record has a time and the values that `names` names. */
static int take_values(struct collectd *collectd, struct collector_context *context, double time,
                       struct error *err)
{
    int status = reading_start(context->readings, collectd->host, NULL, time, err);
    for (size_t i = 1; i < collectd->names.count && status == 0; i++)
        status = add_value(collectd, context->readings, csv_field(&collectd->names, i),
                           csv_field(&context->record, i), err);
    return status;
}

static int name_values(struct collectd *collectd, size_t count, struct error *err)
{
    struct buf *names = &collectd->column;
    names->length = 0;
    for (size_t i = 0; i < COUNT_OF(value_names) && count > 1 && names->length == 0; i++)
        if (type_matches(value_names[i].type, collectd->series))
            buf_add_text(names, value_names[i].values);
    if (names->length == 0) {
        buf_add_text(names, count == 1 ? "epoch,value" : "epoch");
        for (size_t i = 0; i < count && count > 1; i++)
            buf_add_format(names, ",%zu", i);
    }
    return csv_split(&collectd->names, buf_text(names), names->length, ',', err);
}

/* Takes the identifier, and splits the time and the values into the record. */
static int split_putval(struct collectd *collectd, struct csv_record *record,
                        const struct line *line, struct error *err)
{
    const char *start = line->text + strlen("PUTVAL "), *end = line->text + line->length;
    const char *values = memrchr(start, ' ', (size_t)(end - start));
    const char *options = memmem(start, (size_t)(end - start), " interval=", strlen(" interval="));
    size_t length = values ? (size_t)((options ? options : values) - start) : 0;
    bool is_quoted = length > 1 && *start == '"';
    if (!values || !take_identifier(collectd, start + is_quoted, length - (is_quoted ? 2 : 0)))
        return fail(err, "the line is not PUTVAL HOST/PLUGIN/TYPE TIME:VALUE; correct it, or use "
                         "--skip-bad");
    if (csv_split(record, values + 1, (size_t)(end - values - 1), ':', err) < 0)
        return -1;
    return name_values(collectd, max_size(record->count, 2) - 1, err);
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    /* A backlog is sorted in batches of this span. */
    static const double round_seconds = 30;
    struct collectd *collectd = state;
    struct csv_record *record = &context->record;
    if (line->unterminated)
        return fail(err, "the line is cut short");
    if (line_starts_with(line, "epoch,")) {
        if (!collectd->series && !take_path(collectd, context->in->name))
            return fail(err, "the path is not HOST/PLUGIN/TYPE-DATE; give --time epoch");
        return csv_split(&collectd->names, line->text, line->length, ',', err);
    }
    bool is_putval = line_starts_with(line, "PUTVAL ");
    if (!is_putval && !collectd->series)
        return fail(err, "the line is under no header; correct it, or use --skip-bad");
    double time;
    if ((is_putval ? split_putval(collectd, record, line, err)
                   : csv_split(record, line->text, line->length, ',', err)) < 0 ||
        collector_expect_fields(context, collectd->names.count, err) < 0 ||
        collector_read_time(NULL, csv_field(record, 0), "", "", &time, err) < 0)
        return -1;
    bool has_paused = time - collectd->latest > INSTANT_SECONDS;
    if (is_putval && collectd->lines > 0 && has_paused &&
        time > collectd->round_start + round_seconds)
        return LINE_STARTS_ROUND;
    collectd->round_start = collectd->lines == 0 ? time : collectd->round_start;
    collectd->latest = time;
    collectd->lines++;
    return take_values(collectd, context, time, err);
}

static double pause_seconds(const void *state)
{
    return ((const struct collectd *)state)->lines ? INSTANT_SECONDS : INFINITY;
}

static int end_round(void *state, struct collector_context *context, struct error *err)
{
    (void)context, (void)err;
    ((struct collectd *)state)->lines = 0;
    return 0;
}

/* The caller frees the list with globfree. */
static glob_t files_in(const char *folder)
{
    static const char *const patterns[] = {"/*/" DATED, "/*/" DATED ".gz", "/*/*/" DATED,
                                           "/*/*/" DATED ".gz"};
    glob_t found = {0};
    struct buf pattern = {0};
    for (const char *at = folder; *at; at++) {
        buf_add_text(&pattern, strchr("*?[\\", *at) ? "\\" : "");
        buf_add_char(&pattern, *at);
    }
    for (size_t i = 0, length = pattern.length; i < COUNT_OF(patterns); i++) {
        pattern.length = length;
        buf_add_text(&pattern, patterns[i]);
        if (glob(buf_text(&pattern), i > 0 ? GLOB_APPEND : 0, NULL, &found) == GLOB_NOSPACE)
            mem_exhausted();
    }
    buf_free(&pattern);
    return found;
}

bool is_collectd_folder(const char *path)
{
    glob_t files = files_in(path);
    bool has_files = files.gl_pathc > 0;
    globfree(&files);
    return has_files;
}

static int take_file(struct collectd *collectd, struct collector_context *context, const char *path,
                     struct error *err)
{
    struct input in;
    if (input_open(&in, path, err) < 0)
        return -1;
    struct line_reader lines = {.in = &in, .ignores_quotes = true};
    struct line line;
    enum read_status status;
    struct input *folder = context->in;
    context->in = &in;
    free(collectd->series);
    collectd->series = NULL;
    collectd->names.count = 0;
    while ((status = line_next(&lines, true, &line, err)) == READ_OK)
        if (collector_take_line(&collectd_format, collectd, context, &line, err) < 0)
            break;
    context->in = folder;
    input_close(&in);
    return status == READ_END ? 0 : -1;
}

static int take_folder(void *state, struct collector_context *context, struct error *err)
{
    glob_t files = files_in(context->in->name);
    int status = 0;
    for (size_t i = 0; i < files.gl_pathc && status == 0; i++)
        status = take_file(state, context, files.gl_pathv[i], err);
    globfree(&files);
    return status;
}

static void release(void *state)
{
    struct collectd *collectd = state;
    free(collectd->host);
    free(collectd->series);
    csv_record_free(&collectd->names);
    buf_free(&collectd->column);
}

const struct collector_format collectd_format = {
    .assembly_mode = READINGS_UNSORTED,
    .is_csv = true,
    .instant_seconds = INSTANT_SECONDS,
    .state_size = sizeof(struct collectd),
    .recognise = recognise,
    .take_line = take_line,
    .pause_seconds = pause_seconds,
    .end_round = end_round,
    .free = release,
};

const struct collector_format collectd_folder_format = {
    .assembly_mode = READINGS_UNSORTED,
    .instant_seconds = INSTANT_SECONDS,
    .state_size = sizeof(struct collectd),
    .take_all = take_folder,
    .free = release,
};
