/* Measures sustained growth: the lowest rate in three spans of about 7 s each. A step, or a program
 * that grows fast and ends, has none. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { CHECKPOINTS = 10, GROWTH_SPANS = 3 };

/* When the checkpoints were taken, which is the same for every level. Zeroed means empty. */
struct growth_clock {
    double times[CHECKPOINTS], now;
    size_t taken;
    size_t starts[GROWTH_SPANS],
        span_count; /* the checkpoints that begin the spans, latest first */
    bool takes_checkpoint;
};

/* Zeroed means that the level has always been 0. */
struct level_history {
    double at[CHECKPOINTS];
};

void growth_clock_advance(struct growth_clock *clock, double now);
/* Records the level, and returns its growth a second, or 0. Call it once after each advance. */
double sustained_growth(struct level_history *history, const struct growth_clock *clock,
                        double level);
