#include "text/timestamp.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/mem.h"
#include "base/names.h"
#include "text/number.h"

static const double earliest_date = 1e8, latest_date = 1e11;

double epoch_seconds(double stamp)
{
    if (stamp < latest_date)
        return stamp;
    return stamp / (stamp < latest_date * 1e3 ? 1e3 : stamp < latest_date * 1e6 ? 1e6 : 1e9);
}

static bool take_digits(const char **at, int fewest, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && is_digit(**at); count++)
        *value = *value * 10 + *(*at)++ - '0';
    return count >= fewest;
}

static bool take_one_of(const char **at, const char *choices)
{
    bool found = **at && strchr(choices, **at);
    *at += found;
    return found;
}

static bool take_date(const char **at, struct tm *when)
{
    if (!take_digits(at, 4, 4, &when->tm_year) || !take_one_of(at, "-/") ||
        !take_digits(at, 1, 2, &when->tm_mon) || !take_one_of(at, "-/") ||
        !take_digits(at, 1, 2, &when->tm_mday))
        return false;
    when->tm_year -= 1900;
    when->tm_mon -= 1;
    struct tm normal = *when;
    timegm(&normal);
    return normal.tm_mon == when->tm_mon && normal.tm_mday == when->tm_mday;
}

static bool take_clock(const char **at, struct tm *when, double *fraction)
{
    if (!take_digits(at, 1, 2, &when->tm_hour) || !take_one_of(at, ":") ||
        !take_digits(at, 2, 2, &when->tm_min) ||
        (take_one_of(at, ":") && !take_digits(at, 2, 2, &when->tm_sec)))
        return false;
    if (take_one_of(at, ".,")) {
        double digits = 0, scale = 1;
        for (; is_digit(**at); ++*at) {
            if (scale < 1e9) {
                digits = digits * 10 + (**at - '0');
                scale *= 10;
            }
        }
        *fraction = digits / scale;
    }
    return when->tm_hour <= 24 && when->tm_min < 60 && when->tm_sec <= 60;
}

static bool parse_zone(const char *at, int *offset)
{
    static const char *const universal[] = {"Z", "UTC", "GMT", NULL};
    int sign = *at == '-' ? -1 : 1, hours, minutes;
    *offset = 0;
    if (!take_one_of(&at, "+-"))
        return text_index(universal, at) != NOT_FOUND;
    if (!take_digits(&at, 2, 2, &hours))
        return false;
    take_one_of(&at, ":");
    take_digits(&at, 0, 2, &minutes);
    *offset = sign * (hours * 60 + minutes) * 60;
    return !*at && hours < 24 && minutes < 60;
}

bool parse_time(const char *text, double *seconds)
{
    if (parse_number(text, seconds)) {
        *seconds = epoch_seconds(*seconds);
        return fabs(*seconds) < latest_date;
    }
    struct tm when = {.tm_isdst = -1};
    double fraction = 0;
    int offset;
    if (!take_date(&text, &when) ||
        (take_one_of(&text, "T ") && !take_clock(&text, &when, &fraction)))
        return false;
    take_one_of(&text, " ");
    if (*text && !parse_zone(text, &offset))
        return false;
    *seconds = (double)(*text ? timegm(&when) - offset : mktime(&when)) + fraction;
    return true;
}

bool parse_duration(const char *text, double *seconds)
{
    static const char *const units[] = {"ms", "s", "m", "min", "h", "d", NULL};
    static const double unit_seconds[] = {1e-3, 1, 60, 60, 3600, 86400};
    const char *rest = scan_plain_number(text, seconds);
    size_t unit = rest ? text_index(units, rest) : NOT_FOUND;
    if (unit == NOT_FOUND)
        return false;
    *seconds *= unit_seconds[unit];
    return true;
}

bool parse_seconds(const char *text, double *seconds)
{
    return parse_number(text, seconds) || parse_duration(text, seconds);
}

const char *format_time(double seconds, char text[TIME_TEXT_BYTES])
{
    if (!(seconds >= earliest_date && seconds < latest_date)) {
        format_number(seconds, text);
        return text;
    }
    long long milliseconds = llround(seconds * 1000);
    time_t whole = (time_t)(milliseconds / 1000);
    struct tm local;
    localtime_r(&whole, &local);
    size_t length = strftime(text, TIME_TEXT_BYTES, "%Y-%m-%d %H:%M:%S", &local);
    if (milliseconds % 1000)
        snprintf(text + length, TIME_TEXT_BYTES - length, ".%03d", (int)(milliseconds % 1000));
    return text;
}
