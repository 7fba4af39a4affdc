#include "collector/sysstat/sar_clock.h"

#include <math.h>
#include <strings.h>

#include "base/clock.h"
#include "text/number.h"
#include "text/timestamp.h"

/* A clock that is set back by less than this has not gone round to the next day. */
static const double step_back_seconds = 300;

/* Skips what follows a field of the time: a colon, a point, or a word of another script. */
static const char *after_mark(const char *at, const char *end)
{
    if (at < end && (*at == ':' || *at == '.'))
        return at + 1;
    while (at < end && (unsigned char)*at >= 0x80 && !space_length(at))
        at++;
    return at;
}

size_t sar_scan_clock(const struct line *line, struct time_of_day *clock)
{
    const char *at = line->text, *end = at + line->length;
    int *fields[] = {&clock->hour, &clock->minute, &clock->second};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        at += i > 0 && at < end && *at == ' ' && (unsigned char)at[-1] >= 0x80;
        if (end - at < 2 || !is_digit(at[0]) || !is_digit(at[1]))
            return 0;
        *fields[i] = (at[0] - '0') * 10 + at[1] - '0';
        const char *digits_end = at + 2;
        if ((at = after_mark(digits_end, end)) == digits_end && i < 2)
            return 0;
    }
    const char *word = after_spaces(at);
    bool is_pm = strncasecmp(word, "PM", 2) == 0;
    clock->has_am_pm =
        (is_pm || strncasecmp(word, "AM", 2) == 0) && (word + 2 == end || word[2] == ' ');
    if (clock->has_am_pm) {
        clock->hour = clock->hour % 12 + (is_pm ? 12 : 0);
        at = word + 2;
    }
    bool is_valid = clock->hour < 24 && clock->minute < 60 && clock->second <= 60;
    return is_valid ? (size_t)(at - line->text) : 0;
}

/* Writes the date and the time as read_time_text takes them. Words of other scripts, which follow
 * the year, the month and the day in East Asia, become hyphens. */
static void add_plain_time(struct buf *to, const char *date, const struct time_of_day *clock)
{
    for (const char *at = date; *at; at++) {
        bool is_foreign = (unsigned char)*at >= 0x80;
        if (!is_foreign && *at != ' ')
            buf_add_char(to, *at);
        else if (to->length > 0 && is_digit(to->data[to->length - 1]) && strpbrk(at, "0123456789"))
            buf_add_char(to, '-');
    }
    buf_add_format(to, " %02d:%02d:%02d", clock->hour, clock->minute, clock->second);
}

static enum date_order guess_order(const char *text, bool has_am_pm, bool may_be_today)
{
    double day_first, month_first;
    if (read_time_text(text, DAY_FIRST, &day_first) != TIME_READ)
        return MONTH_FIRST;
    if (read_time_text(text, MONTH_FIRST, &month_first) != TIME_READ)
        return DAY_FIRST;
    if (may_be_today && fabs(day_first - unix_seconds()) < DAY_SECONDS)
        return DAY_FIRST;
    bool is_today = may_be_today && fabs(month_first - unix_seconds()) < DAY_SECONDS;
    return is_today || has_am_pm || day_first == month_first ? MONTH_FIRST : DATES_UNKNOWN;
}

int sar_first_time(const char *date, const struct time_of_day *clock, bool may_be_today,
                   double *seconds, struct error *err)
{
    struct buf plain = {0};
    add_plain_time(&plain, date, clock);
    const char *text = buf_text(&plain);
    enum time_status status = read_time_text(text, (enum date_order)locale_options.dates, seconds);
    if (status == TIME_NEEDS_ORDER)
        status = read_time_text(text, guess_order(text, clock->has_am_pm, may_be_today), seconds);
    buf_free(&plain);
    if (status == TIME_INVALID)
        return fail(err,
                    "the report's date '%.60s' is not understood; set S_TIME_FORMAT=ISO for sar",
                    date);
    return status == TIME_READ
               ? 0
               : fail(err, "the report's date '%.60s' %s", date, time_advice(status));
}

double sar_next_time(double before, const struct time_of_day *clock)
{
    time_t earliest = (time_t)(before - step_back_seconds);
    struct tm local;
    localtime_r(&earliest, &local);
    long ahead = (clock->hour - local.tm_hour) * 3600L + (clock->minute - local.tm_min) * 60L +
                 clock->second - local.tm_sec;
    /* The zone's offset may change on the way, so both it and the next day's are tried. */
    struct tm later;
    localtime_r(&(time_t){earliest + (time_t)DAY_SECONDS}, &later);
    double found = INFINITY;
    for (int day = 0; day <= 1; day++) {
        for (int is_later = 0; is_later <= 1; is_later++) {
            long offset = is_later ? later.tm_gmtoff : local.tm_gmtoff;
            time_t candidate = earliest + ahead + day * 86400L + local.tm_gmtoff - offset;
            struct tm shown;
            if (candidate >= earliest && localtime_r(&candidate, &shown)->tm_gmtoff == offset)
                found = fmin(found, (double)candidate);
        }
    }
    return isfinite(found) ? found : (double)(earliest + ahead + (ahead < 0) * 86400L);
}

double sar_follow_time(struct clock_steps *steps, double latest, const struct time_of_day *clock)
{
    double leap = latest - steps->before;
    if (steps->step > 0 && leap > 5 * steps->step) {
        double resumed = sar_next_time(steps->before, clock);
        if (resumed > steps->before && resumed <= steps->before + 3 * steps->step)
            return resumed;
    }
    double next = sar_next_time(latest, clock);
    if (next != latest)
        *steps = (struct clock_steps){latest, steps->before > 0 ? leap : 0};
    return next;
}
