#include "format/log_clock.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/note.h"
#include "text/repeated_hour.h"
#include "text/timestamp.h"

/* A stamp may be ahead of the file's time by this much, as the zones and clocks may differ. */
static const double clock_slack = 2 * DAY_SECONDS;
/* Lines are not quite in order, so a smaller step back does not show that an hour repeats. */
static const double disorder = 300;
enum { YEARS_BETWEEN_LEAP_DAYS = 8, LONGEST_STAMP = 40 };

void log_clock_init(struct log_clock *clock, const struct input *in, struct log_dates dates)
{
    struct stat status;
    bool has_time = !in->live && fstat(in->fd, &status) == 0;
    *clock = (struct log_clock){.file = in->name,
                                .dates = dates,
                                .modified = has_time ? (double)status.st_mtime : NAN,
                                .minute_time = NAN,
                                .last_uptime = NAN};
}

static double written_time(const struct log_clock *clock)
{
    return !isnan(clock->dates.written) ? clock->dates.written
           : !isnan(clock->modified)    ? clock->modified
                                        : floor(unix_seconds());
}

/* Gives the stamp the last year that does not put it after the log was written. */
static double read_yearless(const struct log_clock *clock, const char *stamp)
{
    time_t latest = (time_t)(written_time(clock) + clock_slack);
    struct tm local;
    if (!localtime_r(&latest, &local))
        return NAN;
    for (int back = 0; back <= YEARS_BETWEEN_LEAP_DAYS; back++) {
        char dated[LONGEST_STAMP + 16];
        snprintf(dated, sizeof dated, "%.*s %d", LONGEST_STAMP, stamp, local.tm_year + 1900 - back);
        double seconds;
        if (parse_time(dated, &seconds) && seconds <= (double)latest)
            return seconds;
    }
    return NAN;
}

double log_clock_read(const struct log_clock *clock, enum stamp_form form, const char *stamp)
{
    double seconds;
    if (form == STAMP_YEARLESS)
        seconds = read_yearless(clock, stamp);
    else if (form == STAMP_UPTIME || !parse_time(stamp, &seconds))
        return NAN;
    return form == STAMP_EXACT ? seconds
                               : first_reading_from(seconds, clock->minute_time - disorder);
}

/* A local stamp is read only when its minute changes, as reading it takes longer than all else. */
void log_clock_advance(struct log_clock *clock, const struct log_line *line)
{
    if (line->form == STAMP_UPTIME)
        clock->last_uptime = line->uptime;
    if (line->form != STAMP_YEARLESS && line->form != STAMP_LOCAL)
        return;
    size_t length = min_size(strcspn(line->stamp, ":") + strlen(":00"), sizeof clock->minute);
    if (memcmp(clock->minute, line->stamp, length) != 0) {
        memcpy(clock->minute, line->stamp, length);
        clock->minute_time = log_clock_read(clock, line->form, line->stamp);
    }
}

void log_clock_reboot(struct log_clock *clock)
{
    clock->past_first_boot |= clock->last_uptime > 0;
}

static bool first_time(bool *done)
{
    bool was_done = *done;
    *done = true;
    return !was_done;
}

static double time_of_uptime(struct log_clock *clock, double uptime)
{
    if (clock->is_live)
        return round(unix_seconds() * 1000) / 1000;
    if (isnan(clock->dates.boot)) {
        if (first_time(&clock->noted_boot))
            note("%s: its times are seconds since the boot, not dates; give --boot TIME, or --boot "
                 "local if the log is of this machine's present boot",
                 clock->file);
        return uptime;
    }
    if (!clock->past_first_boot)
        return clock->dates.boot + uptime;
    if (first_time(&clock->noted_boot))
        note("%s: --boot dates only its first boot, so the later events have no time; use "
             "journalctl -o short-iso",
             clock->file);
    return NAN;
}

double log_clock_time(struct log_clock *clock, const struct log_line *line)
{
    if (line->form == STAMP_UPTIME)
        return time_of_uptime(clock, line->uptime);
    double seconds = log_clock_read(clock, line->form, line->stamp);
    char text[TIME_TEXT_BYTES];
    if (isnan(seconds) && first_time(&clock->noted_stamp))
        note("%s: '%.*s' is not a time, so its event has none; write the log with LC_ALL=C",
             clock->file, LONGEST_STAMP, line->stamp);
    if (line->form == STAMP_YEARLESS && isnan(clock->dates.written) &&
        first_time(&clock->noted_year))
        note("%s: its dates have no year; took the twelve months up to %.10s, which --written "
             "changes",
             clock->file, format_time(written_time(clock), text));
    return seconds;
}
