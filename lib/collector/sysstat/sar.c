/* The report of sysstat's sar or mpstat: a banner, then blocks of a header and its lines. While it
 * samples, sar gives a block of each activity in each interval. From a file it gives each activity
 * from the first time to the last, so readings are held until the order shows. */
#include "collector/sysstat/report.h"
#include "collector/sysstat/sysstat.h"

struct activity {
    double time; /* of its latest line */
    struct time_of_day clock;
    struct clock_steps steps;
    size_t times; /* how many it has had in this section */
};

struct sar {
    struct sysstat sysstat;
    struct sysstat_report report;

    /* A section starts at the banner or at a restart. */
    double section_start;
    bool has_start;
    struct names headers; /* of this section's activities */
    struct activity *activities;
    size_t activity_capacity, current;
    enum { ORDER_UNKNOWN, BY_TIME, BY_ACTIVITY } order;

    struct csv_record names;
    size_t device_column; /* NOT_FOUND if the activity has no devices */
    size_t held_lines, previous_lines;
    struct buf text;
};

/* Without a banner, only names such as %idle, proc/s, kbmemfree and runq-sz mark a header as sar's.
 */
static enum format_match recognise(const struct line *first, struct peek *rest)
{
    struct line line;
    enum format_match answer = sysstat_first_header(first, rest, &line);
    if (answer != FORMAT_MATCHES)
        return answer;
    size_t start = sar_scan_clock(&line, &(struct time_of_day){0});
    if (start == 0 || line_holds(&line, " Command"))
        return FORMAT_DIFFERS;
    bool has_names = line_holds(&line, "  ") && sysstat_is_header(&line, start) &&
                     (line_holds(&line, " %") || line_holds(&line, "/s") ||
                      line_holds(&line, " kb") || line_holds(&line, "-sz "));
    return has_names || sysstat_is_banner(first) ? FORMAT_MATCHES : FORMAT_DIFFERS;
}

static void start_section(struct sar *sar)
{
    sar->has_start = false;
    sar->order = ORDER_UNKNOWN;
    sar->names.count = 0;
    names_free(&sar->headers);
}

static size_t find_device_column(const struct csv_record *names)
{
    if (sysstat_names_device(csv_field(names, 0)))
        return 0;
    return sysstat_names_device(csv_field(names, names->count - 1)) ? names->count - 1 : NOT_FOUND;
}

static int take_names(struct sar *sar, struct collector_context *context,
                      const struct time_of_day *clock, struct error *err)
{
    if (!sar->has_start) {
        if (sysstat_advance(&sar->report, context->in, clock, err) < 0)
            return -1;
        sar->section_start = sar->report.latest;
        sar->has_start = true;
    }
    size_t known = sar->headers.count;
    size_t next = names_add(&sar->headers, join_words(&sar->text, &context->record, 0));
    if (next == known) {
        RESERVE(sar->activities, sar->activity_capacity, known + 1);
        sar->activities[next] = (struct activity){
            .time = sar->order == BY_TIME ? sar->report.latest : sar->section_start};
    }
    if (sar->order == ORDER_UNKNOWN && known > 0 && next != sar->current) {
        if (sar->activities[sar->current].times > 1)
            sar->order = BY_ACTIVITY;
        else if (next < known)
            sar->order = BY_TIME;
    }
    sar->current = next;
    if (split_words(&sar->names, sar->text.data, sar->text.length, err) < 0)
        return -1;
    sar->device_column = find_device_column(&sar->names);
    return 0;
}

static bool holds_text(const char *heading)
{
    return strcmp(heading, "DEVICE") == 0 || strcmp(heading, "status") == 0;
}

static int check_values(const struct sar *sar, const struct collector_context *context,
                        struct error *err)
{
    const struct csv_record *names = &sar->names, *words = &context->record;
    size_t last = names->count - 1;
    bool ends_in_text = sar->device_column == last || holds_text(csv_field(names, last));
    if ((!ends_in_text || words->count < names->count) &&
        collector_expect_fields(context, names->count, err) < 0)
        return -1;
    for (size_t i = 0; i < names->count; i++) {
        double value;
        if (i != sar->device_column && !holds_text(csv_field(names, i)) &&
            sysstat_read_number(csv_field(words, i), &value, err) < 0)
            return -1;
    }
    return 0;
}

static int add_values(struct sar *sar, struct collector_context *context, struct error *err)
{
    const struct csv_record *names = &sar->names, *words = &context->record;
    const char *activity = csv_field(names, 0), *heading = NULL, *device = NULL;
    size_t last = names->count - 1;
    const char *last_cell = join_words(&sar->text, words, last);
    if (sar->device_column != NOT_FOUND) {
        activity = heading = csv_field(names, sar->device_column);
        device = sysstat_device(&sar->sysstat, heading,
                                sar->device_column == last ? last_cell : csv_field(words, 0));
    }
    for (size_t i = 0; i <= last; i++) {
        if (i == sar->device_column)
            continue;
        if (reading_add_cell(context->readings, device,
                             sysstat_metric(activity, csv_field(names, i)),
                             i == last ? last_cell : csv_field(words, i), err) < 0)
            return -1;
        /* Each CPU's share of an interrupt follows the total, and is left out, as for sadf. */
        if (strcmp(activity, "INTR") == 0)
            break;
    }
    return 0;
}

/* Adds what the line says of the whole sample. */
static int add_sample_facts(struct sar *sar, struct collector_context *context, double interval,
                            struct error *err)
{
    struct readings *readings = context->readings;
    if (reading_add(readings, NULL, "interval",
                    (struct field){NULL, interval == 0 ? NAN : interval}, err) < 0 ||
        sysstat_add_machine(&sar->report, context, err) < 0)
        return -1;
    return sysstat_mark_restart(&sar->sysstat, context, err);
}

static int take_values(struct sar *sar, struct collector_context *context,
                       const struct time_of_day *clock, struct error *err)
{
    /* mpstat's sum of the NUMA nodes repeats that of the CPUs. */
    if (strcmp(csv_field(&sar->names, 0), "NODE") == 0 &&
        strcmp(csv_field(&context->record, 0), "all") == 0)
        return 0;
    if (strcmp(csv_field(&sar->names, 0), "BUS") == 0)
        return collector_skip(context, "a USB device, which has no metrics");
    struct activity *activity = &sar->activities[sar->current];
    bool is_new = activity->times == 0 || clock->second != activity->clock.second ||
                  clock->minute != activity->clock.minute || clock->hour != activity->clock.hour;
    struct clock_steps steps = activity->steps;
    double time = is_new ? sar_follow_time(&steps, activity->time, clock) : activity->time;
    if (sar->order == BY_TIME && time > sar->report.latest && sar->held_lines > 0)
        return LINE_STARTS_ROUND;
    if (check_values(sar, context, err) < 0 ||
        (sar->report.host && readings_declare(context->readings, "node", err) < 0) ||
        readings_declare(context->readings, "interval", err) < 0 ||
        reading_start(context->readings, sar->report.host, NULL, time, err) < 0 ||
        (is_new && sar->current == 0 &&
         add_sample_facts(sar, context, time - activity->time, err) < 0))
        return -1;
    sar->report.latest = time < activity->time ? time : fmax(sar->report.latest, time);
    *activity = (struct activity){time, *clock, steps, activity->times + is_new};
    sar->held_lines++;
    return add_values(sar, context, err);
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct sar *sar = state;
    struct csv_record *words = &context->record;
    if (line->unterminated)
        return fail(err, "the line is cut short");
    if (sysstat_is_banner(line)) {
        start_section(sar);
        return sysstat_take_banner(&sar->report, line, err);
    }
    struct time_of_day clock;
    size_t start = sar_scan_clock(line, &clock);
    /* Scripts that keep a report add comments of their own. */
    if (start == 0)
        return sysstat_is_summary(line) || line->text[0] == '#'
                   ? 0
                   : fail(err, "the line is not part of a report of sar; "
                               "correct it, or use --skip-bad");
    bool is_header = sysstat_is_header(line, start);
    const struct buf *lone = &sar->report.lone_header;
    if (!is_header && sar->names.count == 0 && lone->length > 0 &&
        (split_words(words, lone->data, lone->length, err) < 0 ||
         (words->count > 0 && take_names(sar, context, &clock, err) < 0)))
        return -1;
    if (split_words(words, line->text + start, line->length - start, err) < 0)
        return -1;
    if (words->count == 0)
        return fail(err, "the line has only a time; correct it, or use --skip-bad");
    if (strcmp(csv_field(words, 0), "COM") == 0)
        return collector_skip(context, "a comment");
    if (line_holds(line, "LINUX RESTART")) {
        start_section(sar);
        sysstat_take_cpus(&sar->report, line);
        sar->sysstat.has_restarted = true;
        return sysstat_advance(&sar->report, context->in, &clock, err) < 0 ? -1 : 0;
    }
    if (!is_header && sar->names.count == 0)
        return context->starts_mid_file ? collector_await_header(context)
                                        : collector_expect_fields(context, 0, err);
    return (is_header ? take_names : take_values)(sar, context, &clock, err);
}

static int take_header(void *state, struct collector_context *context, const struct line *line,
                       struct error *err)
{
    (void)context;
    return sysstat_borrow(&((struct sar *)state)->report, line, err);
}

static double pause_seconds(const void *state)
{
    const struct sar *sar = state;
    return sar->order == BY_ACTIVITY
               ? INFINITY
               : collector_pause_seconds(sar->held_lines, sar->previous_lines);
}

static int end_round(void *state, struct collector_context *context, struct error *err)
{
    struct sar *sar = state;
    (void)context, (void)err;
    /* The lines of a backlog say nothing of how many one interval has. */
    size_t times = sar->order == ORDER_UNKNOWN && sar->previous_lines == 0 && sar->headers.count
                       ? sar->activities[0].times
                       : 1;
    sar->previous_lines = sar->held_lines / max_size(times, 1);
    sar->held_lines = 0;
    return 0;
}

static void release(void *state)
{
    struct sar *sar = state;
    sysstat_free(&sar->sysstat);
    sysstat_report_free(&sar->report);
    names_free(&sar->headers);
    free(sar->activities);
    csv_record_free(&sar->names);
    buf_free(&sar->text);
}

const struct collector_format sar_format = {
    .assembly_mode = READINGS_UNSORTED,
    .repeats_header = true,
    .state_size = sizeof(struct sar),
    .recognise = recognise,
    .take_line = take_line,
    .take_header = take_header,
    .pause_seconds = pause_seconds,
    .end_round = end_round,
    .free = release,
};
