/* The times in sar's reports: one date at the top, and a time of day on each line, both as the
 * locale writes them and in the local zone. */
#pragma once

#include "format/lines.h"

struct time_of_day {
    int hour, minute, second;
    bool has_am_pm;
};

/* Returns the length of the time of day that starts the line, or 0 if none does. */
size_t sar_scan_clock(const struct line *line, struct time_of_day *clock);
/* Gives the instant of a time of day on the report's date. With `may_be_today`, a date that could
 * be in either order is read as today's if it can be. */
MUST_CHECK int sar_first_time(const char *date, const struct time_of_day *clock, bool may_be_today,
                              double *seconds, struct error *err);
/* The latest steps of a clock. Zeroed at the start. */
struct clock_steps {
    double before, step; /* the time before the latest, and the step that led to that */
};

/* Does what sar_next_time does, but one line with a wrong time does not put all that follow on the
 * next day. */
double sar_follow_time(struct clock_steps *steps, double latest, const struct time_of_day *clock);
/* Returns the first instant from about `before` on at which the local clock shows this time. That
 * carries the date over midnight, and tells the two hours at the end of summer time apart. */
double sar_next_time(double before, const struct time_of_day *clock);
