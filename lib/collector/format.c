#include "collector/format.h"

#include "base/clock.h"
#include "base/note.h"
#include "text/time_zone.h"
#include "text/timestamp.h"

double collector_pause_seconds(size_t lines, size_t previous_lines)
{
    /* A round that is shorter than the last may be held up by a writer that is short of CPU. */
    static const double first = 0.5, whole = 0.05, shorter = 2;
    return lines == 0                ? INFINITY
           : previous_lines == 0     ? first
           : lines >= previous_lines ? whole
                                     : shorter;
}

int collector_skip(struct collector_context *context, const char *why)
{
    note_skipped(&context->skipped, context->in->name, context->line, why);
    return 0;
}

int collector_take_line(const struct collector_format *collector, void *state,
                        struct collector_context *context, const struct line *line,
                        struct error *err)
{
    static const char cut_short[] = "the last line is cut short";
    context->line = line->number;
    if (strspn(line->text, " \t,;") >= line->length)
        return 0;
    if (line->unterminated && context->in->stopped)
        return collector_skip(context, cut_short);
    size_t before = context->readings->count;
    struct line trimmed = line_trimmed(line);
    int status = collector->take_line(state, context, &trimmed, err);
    if (status >= 0)
        return status;
    readings_truncate(context->readings, before);
    if (!line->unterminated && !context->options->skip_bad)
        return fail_at(err, "%s:%llu", context->in->name, (unsigned long long)line->number);
    *strchrnul(err->message, ';') = '\0';
    count_unread_lines(!line->unterminated);
    return collector_skip(context, line->unterminated ? cut_short : err->message);
}

void note_awaiting_header(const char *file)
{
    note("%s: its lines are skipped until its next header; --header FILE gives one now", file);
}

int collector_await_header(struct collector_context *context)
{
    if (context->before_header++ == 0)
        note_awaiting_header(context->in->name);
    return 0;
}

int refuse_without_header(const char *file, struct error *err)
{
    return fail(err, "%s: its lines have no header; name a file that has it with --header FILE",
                file);
}

double collector_arrival_time(void)
{
    return round(unix_seconds() * 1000) / 1000;
}

int collector_skip_since_boot(struct collector_context *context, bool *past_first)
{
    if (*past_first)
        return 0;
    *past_first = true;
    readings_truncate(context->readings, context->readings->count - 1);
    return collector_skip(context, "the first row, which holds means since boot");
}

int collector_expect_fields(const struct collector_context *context, size_t count,
                            struct error *err)
{
    if (count == 0)
        return fail(err, "the line has no header above it; give the file from its start");
    return csv_expect_fields(&context->record, count, true, err);
}

int collector_read_time(struct time_order *times, const char *date, const char *clock,
                        const char *zone, double *seconds, struct error *err)
{
    /* A header's zone is out of date once summer time begins or ends. */
    zone = is_local_zone(zone) ? "" : zone;
    char *text =
        mem_format("%s%s%s%s%s", date, *date && *clock ? " " : "", clock, *zone ? " " : "", zone);
    enum time_status reading =
        read_next_time(text, (enum date_order)locale_options.dates, times, seconds);
    int status = reading == TIME_READ ? 0 : fail(err, "'%.60s' %s", text, time_advice(reading));
    free(text);
    return status;
}
