/* Turns samples into signals, several at once, as a converter has found how to. */
#pragma once

#include "signal/convert.h"
#include "signal/expression/evaluate.h"

/* What is remembered of one node. Zeroed means empty. */
struct converter_state {
    struct metric_history *metrics;
    size_t metric_count;
    uint64_t header; /* of its latest row */
    bool has_boot_time, has_uptime;
    double boot_time, boot_time_read_at, uptime;
};

/* The signals of up to MOST_LANES samples. Zeroed means empty. */
struct signals {
    const struct converter *converter;
    struct evaluator evaluator;
};

/* These three go in this order, with the second for each lane that has a sample. The row is of the
 * bound schema. `spacing` is the time since the node's last sample, which is above 0, or NaN for
 * its first. */
void signals_start(struct signals *signals, const struct converter *converter, size_t lanes);
void signals_read(struct signals *signals, size_t lane, struct converter_state *state,
                  const struct row *row, double time, double spacing);
void signals_compute(struct signals *signals);
/* Does all three for one sample, in lane 0. */
void signals_of_sample(struct signals *signals, const struct converter *converter,
                       struct converter_state *state, const struct row *row, double time,
                       double spacing);
void signals_free(struct signals *signals);
void converter_state_free(struct converter_state *state);

/* Returns the quantity's value in each lane. */
static inline const double *signal_lanes(const struct signals *signals, size_t quantity,
                                         size_t device)
{
    return evaluator_lanes(&signals->evaluator, signals->converter->formulas.results[quantity],
                           device);
}

double signal_of_devices(const struct signals *signals, size_t quantity, size_t lane);

/* Returns the quantity's value for all its devices together. */
static inline double signal_combined(const struct signals *signals, size_t quantity, size_t lane)
{
    return quantities[quantity].kind == OF_NODE ? signal_lanes(signals, quantity, 0)[lane]
                                                : signal_of_devices(signals, quantity, lane);
}
