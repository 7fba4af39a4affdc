/* Cuts one node's time into steps as its samples come, and finds their period on the way. Steps lie
 * at whole multiples of their length, so that the nodes' steps agree. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { CLOCK_TIMES = 8 };

/* Zeroed, but for `forced_step`, at the start. */
struct step_clock {
    double forced_step; /* 0 for the period or 5 s, whichever is longer */
    double period;      /* 0 until there are two samples */
    double step;
    double start, end; /* of the open step; equal until step_clock_start */
    double times[CLOCK_TIMES];
    size_t count;
};

/* Takes the time of the next sample. From the second on there is an open step, which at first is
 * that of the first sample. */
void step_clock_add(struct step_clock *clock, double time);
/* Opens the step of the only sample, when no other will come. */
void step_clock_start(struct step_clock *clock);
/* Returns whether a sample at this time belongs to a later step than the open one. */
bool step_clock_is_past(const struct step_clock *clock, double time);
/* Returns whether the sample after the one at this time is due in a later step. */
bool step_clock_is_complete(const struct step_clock *clock, double time);
/* Opens the next step. */
void step_clock_next(struct step_clock *clock);
/* Makes the open step last until the one that holds this time. */
void step_clock_stretch(struct step_clock *clock, double time);
