/* What a function over time remembers of one value. A span is cut into a fixed number of buckets,
 * so that memory does not depend on the span or on the period. */
#pragma once

#include "signal/expression/program.h"

enum { MAX_BUCKETS = 12, MIN_TREND_STEPS = 4 };

/* Zeroed means empty. */
struct history {
    double step;    /* that the buckets were cut for; 0 before the first value */
    int64_t bucket; /* the number of the newest */
    uint32_t steps_a_bucket, length;
    double values[MAX_BUCKETS + 2]; /* the newest first; NaN where there was no value */
    double weight;                  /* how many values the newest bucket holds */
    double trend;                   /* as of the latest bucket that is complete */
};

/* Takes the value of the step that starts at `time`, which may not be NaN, and returns the
 * function's result. A trend is 0 while its history is too short. */
double history_advance(struct history *history, const struct operation *function, double value,
                       double time, double step);

struct reading {
    double time, value;
};

/* Returns the earliest mean of a trend that surely lies within the rise. It may be NaN. */
struct reading history_early_reading(const struct history *history);
