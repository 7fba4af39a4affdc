/* Turns a collector's samples into signals. */
#pragma once

#include "base/text_list.h"
#include "frame/row.h"
#include "signal/expression/evaluate.h"
#include "signal/formulas.h"
#include "signal/quantities.h"
#include "signal/slot_table.h"
#include "signal/stacked_devices.h"

/* What the converter remembers of one node. Zeroed means empty. */
struct converter_state {
    struct metric_history *metrics;
    size_t metric_count;
    uint64_t header; /* of its latest row */
    bool has_boot_time, has_uptime;
    double boot_time, boot_time_read_at, uptime;
};

struct converter {
    struct formulas formulas;
    struct evaluator evaluator;
    struct slot_table devices[DEVICE_KINDS]; /* "" is one with no name */
    struct slot_table input_keys;            /* numbers the inputs, alike under every header */
    uint64_t headers;
    double latest_time; /* of any row so far */
    struct converter_input *inputs;
    size_t input_count, input_capacity, counter_count;
    enum link_layer *link_layers; /* by device */
    bool has_stacked_links;
    struct text_list expected[DEVICE_KINDS]; /* devices that have a number even with no column */
    size_t job_slot, commands_slot;
    size_t restarts, has_job, gpu_series, boot_time, uptime, restart_mark, running; /* quantities */
};

void converter_init(struct converter *converter, struct machine_size size);
void converter_free(struct converter *converter);
void converter_bind(struct converter *converter, const struct schema *schema);
/* Computes the signals of a row of the bound schema. `spacing` is the time since the node's last
 * sample, which is above 0, or NaN for its first. */
void converter_run(struct converter *converter, struct converter_state *state,
                   const struct row *row, double time, double spacing);
void converter_state_free(struct converter_state *state);

/* Returns whether the bound columns can give the quantity. */
static inline bool converter_can_give(const struct converter *converter, size_t quantity)
{
    return evaluator_can_know(&converter->evaluator, converter->formulas.results[quantity]);
}

static inline size_t converter_devices(const struct converter *converter, size_t quantity)
{
    return evaluator_devices(&converter->evaluator, converter->formulas.results[quantity]);
}

/* Returns where each run leaves the quantity's value. Valid until the next converter_bind. */
static inline const double *converter_value(const struct converter *converter, size_t quantity,
                                            size_t device)
{
    return evaluator_value(&converter->evaluator, converter->formulas.results[quantity], device);
}

double converter_traffic(const struct converter *converter, size_t quantity);

/* Returns the quantity's value for all its devices together. */
static inline double converter_combined(const struct converter *converter, size_t quantity)
{
    if (converter->has_stacked_links && quantities[quantity].is_traffic &&
        quantities[quantity].kind == OF_LINK)
        return converter_traffic(converter, quantity);
    double value = NAN;
    for (size_t i = 0; i < converter_devices(converter, quantity); i++)
        value = combine(quantities[quantity].combination, value,
                        *converter_value(converter, quantity, i));
    return value;
}

/* Returns the option that would give more signals of the bound columns, or NULL. */
const char *converter_missing_option(const struct converter *converter);
