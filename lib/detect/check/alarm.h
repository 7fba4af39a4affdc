/* Whether one condition's alarm is raised. It waits before it rises and before it clears, so that a
 * verdict does not flap. */
#pragma once

#include "detect/check/rules.h"
#include "detect/check/summary.h"

/* Zeroed at the start. */
struct alarm {
    bool is_raised;
    bool holds; /* its condition or its `while` is true in the latest step */
    bool is_silenced;
    double since;       /* when the fault began */
    double held, quiet; /* seconds towards rising and towards clearing */
    size_t samples;     /* that those seconds rest on */
    struct summary *summaries;
};

struct alarm_step {
    double start, length;
    size_t samples;
    bool raises, sustains; /* whether those conditions hold */
    double wait, clear;    /* the seconds that it needs to rise, and to fall */
};

/* Returns whether it is raised, or waits to be. */
static inline bool alarm_is_active(const struct alarm *alarm)
{
    return alarm->is_raised || alarm->held > 0;
}

void alarm_reset(struct alarm *alarm);
void alarm_advance(struct alarm *alarm, const struct condition *condition,
                   const struct alarm_step *step);
