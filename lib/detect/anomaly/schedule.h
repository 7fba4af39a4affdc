/* What counts as coming back on a schedule, as a nightly backup does. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/clock.h"

enum { HOURLY, DAILY, WEEKLY, SCHEDULES };

static const struct schedule {
    double seconds, tolerance;
    double fewest;             /* times that it takes to be sure */
    const char *words, *clock; /* the clock is for strftime */
} schedules[SCHEDULES] = {
    {3600, 120, 4, "Every hour", "%M past"},
    {DAY_SECONDS, 900, 3, "Every day", "%H:%M"},
    {WEEK_SECONDS, 900, 4, "Every week", "%H:%M on %A"},
};

/* What comes back may be this much larger than before, and still be the same. */
static const double most_growth = 1.4;

/* Returns whether two starts have the same place in the schedule, within `leeway` more than its
 * tolerance. */
static inline bool keeps_schedule(const struct schedule *schedule, double a, double b,
                                  double leeway)
{
    return fabs(remainder(a - b, schedule->seconds)) <= schedule->tolerance + leeway;
}
