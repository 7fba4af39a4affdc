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

/* One step of one node. */
struct history_step {
    struct history *histories; /* the node's, by slot */
    double length;
    int64_t number; /* of such steps before it */
};

static inline struct history_step history_step_at(struct history *histories, double start,
                                                  double length)
{
    return (struct history_step){histories, length, (int64_t)floor(start / length + 0.5)};
}

/* Gives the history in this slot the value of each step in turn, and writes the function's results.
 * NaN is passed over, and gives NaN. A trend is 0 while its history is too short. It also gives its
 * earliest mean that surely lies within the rise, which may be NaN: the time `stride` after the
 * result, and the value as far after that. */
void histories_advance(const struct operation *function, size_t slot,
                       const struct history_step *steps, size_t count, const double *values,
                       double *results, size_t stride);

struct reading {
    double time, value;
};
