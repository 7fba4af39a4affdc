#include "text/moment.h"

#include <math.h>
#include <strings.h>
#include <time.h>

#include "base/clock.h"
#include "base/cstring.h"
#include "base/mem.h"

/* Reads a clock, which may be empty, on the day so many after that of `base`. */
static enum time_status read_on_day(double base, int days, const char *clock, double *seconds)
{
    time_t whole = (time_t)base;
    struct tm day;
    localtime_r(&whole, &day);
    day.tm_mday += days;
    timegm(&day);
    char *text = mem_format("%04d-%02d-%02d %s", day.tm_year + 1900, day.tm_mon + 1, day.tm_mday,
                            *clock ? clock : "00:00");
    enum time_status status = read_time_text(text, DATES_UNKNOWN, seconds);
    free(text);
    return status;
}

static enum time_status read_clock(const char *clock, double now, double after, double *seconds)
{
    bool follows = isfinite(after);
    enum time_status status = read_on_day(follows ? after : now, 0, clock, seconds);
    if (status == TIME_READ && (follows ? *seconds <= after : *seconds > now))
        status = read_on_day(follows ? after : now, follows ? 1 : -1, clock, seconds);
    return status;
}

static bool read_age(const char *text, double *age)
{
    bool ends_in_ago = glob_matches("* ago", text);
    char *length = ends_in_ago ? mem_text(text, strlen(text) - strlen(" ago"))
                               : mem_strdup(text + (*text == '-'));
    bool is_age = (ends_in_ago || *text == '-') && parse_duration(length, age);
    free(length);
    return is_age;
}

enum time_status read_moment(const char *text, double now, double after, double *seconds)
{
    static const char *const days[] = {"today", "yesterday"};
    double age = 0;
    if (strcasecmp(text, "now") == 0 || read_age(text, &age)) {
        *seconds = now - age;
        return TIME_READ;
    }
    size_t word = strcspn(text, " ");
    for (int i = 0; i < (int)COUNT_OF(days); i++)
        if (word == strlen(days[i]) && strncasecmp(text, days[i], word) == 0)
            return read_on_day(now, -i, text + word + strspn(text + word, " "), seconds);
    if (glob_matches("[0-9]:*", text) || glob_matches("[0-9][0-9]:*", text))
        return read_clock(text, now, after, seconds);
    return read_time_text(text, (enum date_order)locale_options.dates, seconds);
}

static int parse_option(const char *prefix, const char *option, const char *text, double after,
                        double *seconds, struct error *err)
{
    /* All the options of a run have one present. */
    static double now;
    now = now > 0 ? now : floor(unix_seconds());
    enum time_status status = text ? read_moment(text, now, after, seconds) : TIME_READ;
    if (status == TIME_INVALID)
        return fail_usage(err,
                          "--%s%s takes Unix seconds, 'YYYY-MM-DD HH:MM:SS', or such as 22:00, -2h "
                          "or yesterday, not '%s'",
                          prefix, option, text);
    return status == TIME_READ
               ? 0
               : fail_usage(err, "--%s%s '%s' %s", prefix, option, text, time_advice(status));
}

int parse_time_option(const char *option, const char *text, double *seconds, struct error *err)
{
    return parse_option("", option, text, NAN, seconds, err);
}

int parse_span_options(const char *prefix, const char *since, const char *until, double *start,
                       double *end, struct error *err)
{
    if (parse_option(prefix, "since", since, NAN, start, err) < 0)
        return -1;
    return parse_option(prefix, "until", until, since ? *start : NAN, end, err);
}

double local_boot_time(void)
{
    return round((unix_seconds() - monotonic_seconds()) * 1000) / 1000;
}

int parse_boot_option(const char *text, double *seconds, struct error *err)
{
    if (!same_text(text, "local"))
        return parse_time_option("boot", text, seconds, err);
    *seconds = local_boot_time();
    return 0;
}
