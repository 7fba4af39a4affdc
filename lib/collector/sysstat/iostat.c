/* sysstat's iostat: in each interval, a time if -t is given, a block for the CPUs, and a block with
 * a line for each device. */
#include "base/note.h"
#include "collector/sysstat/report.h"
#include "text/number.h"

/* The lines that begin a part of an interval, in their order. */
enum part { NO_PART, TIME_PART, CPU_PART, DEVICE_PART };

struct iostat {
    struct sysstat_report report;
    struct csv_record names;
    size_t device_column; /* NOT_FOUND for the CPUs */

    /* Of the present interval. */
    enum part part;
    double time, arrival;
    struct buf first_device_header;
    bool is_kept;
    size_t lines, previous_lines;

    size_t intervals; /* since the banner */
    bool times_arrival;
};

static size_t word_count(const struct line *line)
{
    size_t count = 0;
    for (size_t i = 0; i < line->length; i++)
        count += line->text[i] != ' ' && (i == 0 || line->text[i - 1] == ' ');
    return count;
}

static enum part part_begun_by(const struct line *line)
{
    if (line_starts_with(line, "avg-cpu:"))
        return CPU_PART;
    if (line_holds(line, "/s ") && sysstat_is_header(line, 0) &&
        (line_starts_with(line, "Device") || line_holds(line, " Device")))
        return DEVICE_PART;
    bool has_clock = line_holds(line, ":") || (unsigned char)line->text[line->length - 1] >= 0x80;
    bool is_epoch = line->length == 10 && strspn(line->text, "0123456789") == 10;
    return is_epoch || (has_clock && !line_holds(line, "  ") && word_count(line) <= 8 &&
                        (is_digit(line->text[0]) || line_starts_with(line, "Time: ")))
               ? TIME_PART
               : NO_PART;
}

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    struct line line;
    enum format_match answer = sysstat_first_header(first, rest, &line);
    if (answer != FORMAT_MATCHES)
        return answer;
    enum read_status status = READ_OK;
    if (part_begun_by(&line) == TIME_PART && !line_holds(&line, ",") && !line_holds(&line, ";") &&
        !line_holds(&line, "\t") && !line_holds(&line, "|"))
        status = peek_line(rest, &line);
    if (status != READ_OK)
        return status == READ_END ? FORMAT_DIFFERS : FORMAT_UNDECIDED;
    return part_begun_by(&line) > TIME_PART && line_holds(&line, "   ") ? FORMAT_MATCHES
                                                                        : FORMAT_DIFFERS;
}

/* The line is a date and a clock as the locale writes them, or "Time:" and a clock, or an instant
 * in one word. */
static int read_time(struct iostat *iostat, struct collector_context *context,
                     const struct line *line, struct error *err)
{
    struct sysstat_report *report = &iostat->report;
    struct time_of_day clock;
    for (const char *at = line->text, *end = at + line->length;
         (at = memchr(at, ' ', (size_t)(end - at))); at++) {
        if (!sar_scan_clock(&(struct line){.text = at + 1, .length = (size_t)(end - at - 1)},
                            &clock))
            continue;
        if (is_digit(line->text[0]) && !report->has_latest) {
            free(report->date);
            report->date = mem_text(line->text, (size_t)(at - line->text));
            report->is_borrowed = false;
        }
        if (sysstat_advance(report, context->in, &clock, err) < 0)
            return -1;
        iostat->time = report->latest;
        return 0;
    }
    char *text = mem_text(line->text, line->length);
    int status = collector_read_time(&context->times, text, "", "", &iostat->time, err);
    free(text);
    return status;
}

/* Intervals that come at once are an old log, whose times are not known. */
static double time_of_arrival(struct iostat *iostat, const struct collector_context *context)
{
    static const double shortest_interval = 0.5;
    double before = iostat->arrival;
    iostat->arrival = collector_arrival_time();
    bool is_live = context->starts_mid_file ||
                   (iostat->intervals == 1 && iostat->arrival - before >= shortest_interval);
    if (context->in->live && is_live && !iostat->times_arrival) {
        note("%s: without -t, an interval of iostat has the time of its arrival",
             context->in->name);
        iostat->times_arrival = true;
    }
    return iostat->times_arrival ? iostat->arrival : NAN;
}

/* The first interval holds means since boot, or in the middle of a log may be a part of one. */
static int start_interval(struct iostat *iostat, struct collector_context *context,
                          const struct line *line, enum part part, struct error *err)
{
    bool has_banner = iostat->report.host && !context->starts_mid_file;
    iostat->is_kept = iostat->intervals > 0 || (!has_banner && part == TIME_PART);
    if (part != TIME_PART)
        iostat->time = time_of_arrival(iostat, context);
    else if (read_time(iostat, context, line, err) < 0)
        return -1;
    iostat->intervals++;
    iostat->lines = 0;
    if (!iostat->is_kept && has_banner)
        return collector_skip(context, "the first interval, which holds means since boot");
    return 0;
}

static int take_names(struct iostat *iostat, const struct line *line, enum part part,
                      struct error *err)
{
    size_t start = part == CPU_PART ? strlen("avg-cpu:") : 0;
    if (split_words(&iostat->names, line->text + start, line->length - start, err) < 0)
        return -1;
    iostat->device_column = part == CPU_PART                   ? NOT_FOUND
                            : line_starts_with(line, "Device") ? 0
                                                               : iostat->names.count - 1;
    return 0;
}

static int take_values(struct iostat *iostat, struct collector_context *context, struct error *err)
{
    const struct csv_record *names = &iostat->names, *words = &context->record;
    struct readings *readings = context->readings;
    double value;
    if (collector_expect_fields(context, names->count, err) < 0)
        return -1;
    for (size_t i = 0; i < names->count; i++)
        if (i != iostat->device_column && sysstat_read_number(csv_field(words, i), &value, err) < 0)
            return -1;
    iostat->lines++;
    if (!iostat->is_kept)
        return 0;
    if (readings->count == 0 &&
        (reading_start(readings, iostat->report.host, NULL, iostat->time, err) < 0 ||
         sysstat_add_machine(&iostat->report, context, err) < 0))
        return -1;
    const char *device =
        iostat->device_column == NOT_FOUND ? NULL : csv_field(words, iostat->device_column);
    for (size_t i = 0; i < names->count; i++)
        if (i != iostat->device_column &&
            reading_add_cell(readings, device, csv_field(names, i), csv_field(words, i), err) < 0)
            return -1;
    return 0;
}

/* With --pretty, the columns of -x come in several blocks, each with other names. */
static bool is_next_interval(const struct iostat *iostat, enum part part, const struct line *line)
{
    if (part != DEVICE_PART || iostat->part != DEVICE_PART)
        return part <= iostat->part;
    const struct buf *first = &iostat->first_device_header;
    return line->length == first->length && memcmp(line->text, first->data, first->length) == 0;
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct iostat *iostat = state;
    if (line->unterminated)
        return fail(err, "the line is cut short");
    bool is_banner = sysstat_is_banner(line);
    enum part part = is_banner ? NO_PART : part_begun_by(line);
    bool is_next =
        part != NO_PART && (iostat->part == NO_PART || is_next_interval(iostat, part, line));
    if ((is_banner || is_next) && context->readings->count > 0)
        return LINE_STARTS_ROUND;
    if (is_banner) {
        iostat->part = NO_PART;
        iostat->intervals = iostat->names.count = 0;
        context->starts_mid_file = false;
        return sysstat_take_banner(&iostat->report, line, err);
    }
    if (part == NO_PART && iostat->names.count == 0)
        return collector_await_header(context);
    if (part == NO_PART)
        return split_words(&context->record, line->text, line->length, err) < 0
                   ? -1
                   : take_values(iostat, context, err);
    if (is_next && start_interval(iostat, context, line, part, err) < 0)
        return -1;
    if (part == DEVICE_PART && (is_next || iostat->part != DEVICE_PART)) {
        iostat->first_device_header.length = 0;
        buf_add(&iostat->first_device_header, line->text, line->length);
    }
    iostat->part = part;
    return part == TIME_PART ? 0 : take_names(iostat, line, part, err);
}

static int take_header(void *state, struct collector_context *context, const struct line *line,
                       struct error *err)
{
    (void)context;
    return sysstat_borrow(&((struct iostat *)state)->report, line, err) < 0 ? -1 : 1;
}

static double pause_seconds(const void *state)
{
    const struct iostat *iostat = state;
    return collector_pause_seconds(iostat->lines, iostat->previous_lines);
}

static int end_round(void *state, struct collector_context *context, struct error *err)
{
    struct iostat *iostat = state;
    (void)context, (void)err;
    iostat->previous_lines = iostat->lines;
    iostat->lines = 0;
    return 0;
}

static void release(void *state)
{
    struct iostat *iostat = state;
    sysstat_report_free(&iostat->report);
    csv_record_free(&iostat->names);
    buf_free(&iostat->first_device_header);
}

/* An interval is one reading, which is held until it ends. */
const struct collector_format iostat_format = {
    .assembly_mode = READINGS_UNSORTED,
    .repeats_header = true,
    .state_size = sizeof(struct iostat),
    .recognise = recognise,
    .take_line = take_line,
    .take_header = take_header,
    .pause_seconds = pause_seconds,
    .end_round = end_round,
    .free = release,
};
