/* sysstat's sadf -d: a block for each activity, each from the first time to the last, with a line
 * for each device. */
#include "collector/sysstat/sysstat.h"

enum { HOST, INTERVAL, TIME, FIRST_VALUE };

struct sadf {
    struct csv_record names;
    char separator;
    bool has_devices, is_horizontal;
    struct sysstat sysstat;
};

/* Returns whether the line records a restart or a comment. */
static bool is_event(const struct line *line)
{
    const char *interval = memchr(line->text, ';', line->length);
    return interval && line->text + line->length - interval > 4 &&
           memcmp(interval, ";-1;", 4) == 0 &&
           (line_holds(line, ";LINUX-RESTART") || line_holds(line, ";COM "));
}

/* It may have been saved again, with another separator or case. */
static bool is_header(const struct line *line)
{
    char start[] = "# hostname;interval;timestamp;";
    if (line->text[0] != '#' || line->length < strlen(start))
        return false;
    for (char *mark = start + strlen(start) - 1; mark > start; mark--)
        if (*mark == ';')
            *mark = line->text[strlen("# hostname")];
    return strncasecmp(line->text, start, strlen(start)) == 0;
}

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    (void)rest;
    return is_header(first) || is_event(first) ? FORMAT_MATCHES : FORMAT_DIFFERS;
}

static int take_header(struct sadf *sadf, struct collector_context *context,
                       const struct line *line, struct error *err)
{
    sadf->separator = line->text[strlen("# hostname")];
    if (csv_split(&sadf->names, line->text, line->length, sadf->separator, err) < 0) {
        sadf->names.count = 0;
        return -1;
    }
    sadf->is_horizontal = line_holds(line, "[...]");
    sadf->has_devices =
        !sadf->is_horizontal && sysstat_names_device(csv_field(&sadf->names, FIRST_VALUE));
    return readings_declare(context->readings, "node", err) < 0 ||
                   readings_declare(context->readings, "interval", err) < 0
               ? -1
               : 0;
}

static int take_values(struct sadf *sadf, struct collector_context *context, struct error *err)
{
    const struct csv_record *names = &sadf->names, *record = &context->record;
    const char *id = csv_field(record, FIRST_VALUE), *activity = csv_field(names, FIRST_VALUE),
               *device = sadf->has_devices ? sysstat_device(&sadf->sysstat, activity, id) : NULL;
    int status =
        reading_add_cell(context->readings, NULL, "interval", csv_field(record, INTERVAL), err);
    for (size_t i = FIRST_VALUE + sadf->has_devices; i < names->count && status == 0; i++) {
        const char *name = csv_field(names, i);
        if (*name)
            status = reading_add_cell(context->readings, device, sysstat_metric(activity, name),
                                      csv_field(record, i), err);
    }
    return status < 0 ? -1 : sysstat_mark_restart(&sadf->sysstat, context, err);
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct sadf *sadf = state;
    const struct csv_record *names = &sadf->names;
    struct csv_record *record = &context->record;
    if (is_header(line))
        return take_header(sadf, context, line, err);
    if (is_event(line) && !line_holds(line, ";COM ")) {
        sadf->sysstat.has_restarted = true;
        return 0;
    }
    if (is_event(line))
        return collector_skip(context, "a comment");
    const char *activity = names->count ? csv_field(names, FIRST_VALUE) : "";
    if (strcmp(activity, "manufact") == 0 || strcmp(activity, "BUS") == 0)
        return collector_skip(context, "a USB device, which has no metrics");
    if (csv_split(record, line->text, line->length, (char)(sadf->separator ? sadf->separator : ';'),
                  err) < 0)
        return -1;
    if (sadf->is_horizontal && record->count > names->count)
        return fail(err,
                    "the header does not say how many devices the line has; run sadf without -h");
    /* The header does not name each CPU's share of the interrupts. */
    if (strcasecmp(activity, "INTR") == 0)
        record->count = min_size(record->count, names->count);
    double time;
    if (collector_expect_fields(context, names->count, err) < 0 ||
        collector_read_time(&context->times, csv_field(record, TIME), "", "", &time, err) < 0 ||
        reading_start(context->readings, csv_field(record, HOST), NULL, time, err) < 0)
        return -1;
    return take_values(sadf, context, err);
}

static void release(void *state)
{
    struct sadf *sadf = state;
    csv_record_free(&sadf->names);
    sysstat_free(&sadf->sysstat);
}

const struct collector_format sadf_format = {
    .assembly_mode = READINGS_UNSORTED,
    .is_csv = true,
    .state_size = sizeof(struct sadf),
    .recognise = recognise,
    .take_line = take_line,
    .free = release,
};
