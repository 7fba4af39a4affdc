#include "text/timestamp.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/names.h"
#include "text/number.h"
#include "text/time_zone.h"
#include "text/units.h"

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

static size_t word_length(const char *at)
{
    size_t length = 0;
    while ((at[length] | 0x20) >= 'a' && (at[length] | 0x20) <= 'z')
        length++;
    return length;
}

/* Matches one of the names, or a prefix of three or more letters. `number` counts from 1. */
static bool take_name(const char **at, const char *const *names, int *number)
{
    size_t length = word_length(*at);
    for (int i = 0; length >= 3 && names[i]; i++) {
        if (strncasecmp(*at, names[i], length) == 0) {
            *at += length;
            *number = i + 1;
            return true;
        }
    }
    return false;
}

static bool take_month(const char **at, int *month)
{
    static const char *const months[] = {"January",  "February", "March",  "April",     "May",
                                         "June",     "July",     "August", "September", "October",
                                         "November", "December", NULL};
    return take_name(at, months, month);
}

static void skip_weekday(const char **at)
{
    static const char *const days[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                       "Friday", "Saturday", "Sunday",    NULL};
    int day;
    if (take_name(at, days, &day))
        *at += strspn(*at, ", ");
}

/* The fields of a time as written, before they are validated. */
struct time_fields {
    int year, month, day, hour, minute, second;
    double fraction;
    bool in_either_order; /* the day and the month may be swapped */
    bool short_year;
    const char *zone;
    size_t zone_length;
};

static bool take_year(const char **at, struct time_fields *time)
{
    const char *start = *at;
    take_digits(at, 0, 4, &time->year);
    time->short_year = *at == start + 2;
    time->year += time->short_year ? 2000 : 0;
    return time->short_year || *at == start + 4;
}

/* If the month's name is first, the year may follow the time of day, as date(1) writes it. */
static bool take_date(const char **at, struct time_fields *time)
{
    size_t digits = strspn(*at, "0123456789");
    if (digits == 8 && (*at)[digits])
        return take_year(at, time) && take_digits(at, 2, 2, &time->month) &&
               take_digits(at, 2, 2, &time->day);
    if (digits == 4)
        return take_year(at, time) && take_one_of(at, "-/.") &&
               (take_digits(at, 1, 2, &time->month) || take_month(at, &time->month)) &&
               take_one_of(at, "-/.") && take_digits(at, 1, 2, &time->day);
    if (take_month(at, &time->month)) {
        *at += strspn(*at, "-. ");
        if (!take_digits(at, 1, 2, &time->day))
            return false;
        const char *next = *at + strspn(*at, ", ");
        return strspn(next, "0123456789") != 4 || (*at = next, take_year(at, time));
    }
    if (!take_digits(at, 1, 2, &time->day))
        return false;
    char mark = **at;
    *at += strspn(*at, "-/. ");
    if (take_month(at, &time->month)) {
        *at += strspn(*at, "-/., ");
        return take_year(at, time);
    }
    if (mark == ' ' || !take_digits(at, 1, 2, &time->month) || *(*at)++ != mark ||
        !take_year(at, time))
        return false;
    time->in_either_order = mark != '.' || time->short_year;
    return true;
}

static bool take_am_pm(const char **at, struct time_fields *time)
{
    const char *next = after_spaces(*at);
    bool after_noon = strncasecmp(next, "PM", 2) == 0;
    if (word_length(next) != 2 || (!after_noon && strncasecmp(next, "AM", 2) != 0))
        return true;
    bool valid = time->hour >= 1 && time->hour <= 12;
    time->hour = time->hour % 12 + (after_noon ? 12 : 0);
    *at = next + 2;
    return valid;
}

static bool take_time_of_day(const char **at, struct time_fields *time)
{
    bool compact = strspn(*at, "0123456789") == 6;
    if (!take_digits(at, 1, 2, &time->hour) || !(compact || take_one_of(at, ":")) ||
        !take_digits(at, 2, 2, &time->minute) ||
        ((compact || take_one_of(at, ":")) && !take_digits(at, 2, 2, &time->second)))
        return false;
    if (take_one_of(at, ".,")) {
        double digits = 0, scale = 1;
        for (; is_digit(**at); ++*at) {
            if (scale < 1e9) {
                digits = digits * 10 + (**at - '0');
                scale *= 10;
            }
        }
        time->fraction = digits / scale;
    }
    return take_am_pm(at, time) && time->hour <= 24 && time->minute < 60 && time->second <= 60;
}

static bool take_time(const char *at, struct time_fields *time)
{
    *time = (struct time_fields){.year = -1};
    skip_weekday(&at);
    if (!take_date(&at, time))
        return false;
    const char *clock = at + strspn(at, "Tt_, ");
    if (clock > at && is_digit(*clock) && (at = clock, !take_time_of_day(&at, time)))
        return false;
    at = after_spaces(at);
    time->zone = at;
    time->zone_length = strcspn(at, " ");
    if (time->year >= 0) /* an offset may be followed by its name */
        return !at[time->zone_length] ||
               (strchr("+-", *at) && !at[time->zone_length + 1 + word_length(strchr(at, ' ') + 1)]);
    time->zone_length = is_digit(*at) ? 0 : time->zone_length;
    at += time->zone_length;
    at = after_spaces(at);
    return take_digits(&at, 4, 4, &time->year) && !*at;
}

static enum date_order order_shown(const struct time_fields *time)
{
    return !time->in_either_order || time->short_year ? DATES_UNKNOWN
           : time->day > 12 && time->month <= 12      ? DAY_FIRST
           : time->month > 12 && time->day <= 12      ? MONTH_FIRST
                                                      : DATES_UNKNOWN;
}

enum date_order date_order_shown(const char *text)
{
    struct time_fields time;
    return take_time(text, &time) ? order_shown(&time) : DATES_UNKNOWN;
}

enum time_status read_next_time(const char *text, enum date_order order, struct time_order *rows,
                                double *seconds)
{
    if (parse_number(text, seconds)) {
        *seconds = epoch_seconds(*seconds);
        return fabs(*seconds) < latest_date ? TIME_READ : TIME_INVALID;
    }
    struct time_fields time;
    if (!take_time(text, &time))
        return TIME_INVALID;
    order = order == DATES_UNKNOWN ? order_shown(&time) : order;
    if (time.in_either_order && order == DATES_UNKNOWN &&
        (time.day != time.month || time.short_year))
        return time.day > 12 && time.month > 12 ? TIME_INVALID : TIME_NEEDS_ORDER;
    bool swapped = time.in_either_order && order == MONTH_FIRST;
    struct tm when = {.tm_year = time.year - 1900,
                      .tm_mon = (swapped ? time.day : time.month) - 1,
                      .tm_mday = swapped ? time.month : time.day},
              normal = when;
    timegm(&normal);
    if (normal.tm_mon != when.tm_mon || normal.tm_mday != when.tm_mday)
        return TIME_INVALID;
    when.tm_hour = time.hour;
    when.tm_min = time.minute;
    when.tm_sec = time.second;
    char zone[16] = "";
    if (time.zone_length >= sizeof zone)
        return TIME_INVALID;
    memcpy(zone, time.zone, time.zone_length);
    if (!seconds_in_zone(&when, zone, seconds))
        return word_length(zone) == time.zone_length ? TIME_NEEDS_ZONE : TIME_INVALID;
    if (rows && !*zone)
        *seconds = time_order_next(rows, *seconds);
    *seconds += time.fraction;
    return TIME_READ;
}

enum time_status read_time_text(const char *text, enum date_order order, double *seconds)
{
    return read_next_time(text, order, NULL, seconds);
}

bool parse_time(const char *text, double *seconds)
{
    return read_time_text(text, (enum date_order)locale_options.dates, seconds) == TIME_READ;
}

const char *time_advice(enum time_status reading)
{
    return reading == TIME_NEEDS_ORDER
               ? "may have the day or the month first; say which with --dates dmy or --dates mdy"
           : reading == TIME_NEEDS_ZONE
               ? "has a zone that is not known or not unique; set TZ to it, as in TZ=Asia/Kolkata"
               : "is not a time; use Unix seconds or YYYY-MM-DD HH:MM:SS";
}

bool parse_duration(const char *text, double *seconds)
{
    struct amount amount;
    size_t length = scan_amount(text, &amount);
    *seconds = amount.value;
    return length > 0 && !text[length] && amount.dimension == IN_SECONDS;
}

bool parse_seconds(const char *text, double *seconds)
{
    return parse_number(text, seconds) || parse_duration(text, seconds);
}

const char *format_time(double seconds, char text[TIME_TEXT_BYTES])
{
    if (!is_date(seconds)) {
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
