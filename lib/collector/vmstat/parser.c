/* procps's vmstat: a line of groups, a line of names, then numbers set apart by spaces. With -t the
 * last name is the zone, and heads a date and a clock. */
#include "collector/format.h"

struct vmstat {
    struct csv_record names;
    bool has_time, expects_names, past_first_row;
};

static bool is_group_line(const struct line *line)
{
    return (line_starts_with(line, "procs ") || line_starts_with(line, "--procs-")) &&
           line_holds(line, "-memory-");
}

static bool is_name_line(const struct line *line)
{
    size_t indent = strspn(line->text, " ");
    return indent + 2 < line->length && memcmp(line->text + indent, "r ", 2) == 0 &&
           line_holds(line, " swpd ");
}

/* tail(1) starts at any line. */
static enum format_match recognise(const struct line *first, struct peek *rest)
{
    (void)rest;
    return is_group_line(first) || (!first->unterminated && is_name_line(first)) ? FORMAT_MATCHES
                                                                                 : FORMAT_DIFFERS;
}

static int take_header(void *state, struct collector_context *context, const struct line *line,
                       struct error *err)
{
    (void)context;
    static const char *const last_metrics[] = {"id", "wa", "st", "gu", NULL};
    struct vmstat *vmstat = state;
    struct csv_record *names = &vmstat->names;
    if (is_group_line(line)) {
        vmstat->has_time = line_holds(line, "-timestamp-");
        vmstat->expects_names = true;
        return 0;
    }
    if (!vmstat->expects_names && !is_name_line(line))
        return 0;
    if (split_words(names, line->text, line->length, err) < 0)
        return -1;
    if (!vmstat->expects_names)
        vmstat->has_time =
            text_index(last_metrics, csv_field(names, names->count - 1)) == NOT_FOUND;
    vmstat->expects_names = false;
    return 1;
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct vmstat *vmstat = state;
    const struct csv_record *names = &vmstat->names, *record = &context->record;
    bool is_header = is_group_line(line) || vmstat->expects_names || is_name_line(line);
    /* An input that starts with numbers is past the means since boot. */
    vmstat->past_first_row |= context->before_header > 0 || (context->line == 1 && !is_header);
    if (is_header)
        return take_header(vmstat, context, line, err) < 0 ? -1 : 0;
    if (split_words(&context->record, line->text, line->length, err) < 0 ||
        collector_expect_fields(context, names->count + vmstat->has_time, err) < 0)
        return -1;
    size_t metrics = names->count - vmstat->has_time;
    double time = NAN;
    if (vmstat->has_time && strlen(csv_field(record, metrics + 1)) < strlen("HH:MM:SS"))
        return fail(err, "the line's time has no seconds; correct it");
    if (vmstat->has_time && collector_read_time(&context->times, csv_field(record, metrics),
                                                csv_field(record, metrics + 1),
                                                csv_field(names, metrics), &time, err) < 0)
        return -1;
    int status = reading_start(context->readings, NULL, NULL, time, err);
    for (size_t i = 0; i < metrics && status == 0; i++)
        status = reading_add_cell(context->readings, NULL, csv_field(names, i),
                                  csv_field(record, i), err);
    return status < 0 ? -1 : collector_skip_since_boot(context, &vmstat->past_first_row);
}

static void release(void *state)
{
    csv_record_free(&((struct vmstat *)state)->names);
}

const struct collector_format vmstat_format = {
    .assembly_mode = READINGS_ONE_PER_ROW,
    .repeats_header = true,
    .state_size = sizeof(struct vmstat),
    .recognise = recognise,
    .take_line = take_line,
    .take_header = take_header,
    .free = release,
};
