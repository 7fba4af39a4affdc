/* Finds how the columns of a collector's samples give signals. */
#pragma once

#include "base/text_list.h"
#include "frame/row.h"
#include "signal/expression/plan.h"
#include "signal/formulas.h"
#include "signal/metrics.h"
#include "signal/quantities.h"
#include "signal/slot_table.h"
#include "signal/stacked_devices.h"

/* A column as the source of one quantity. Those of one quantity and device lie together, as runs of
 * one group and source each, the preferred run first. */
struct converter_input {
    size_t quantity, device, group, source, order;
    size_t series; /* alike for the columns that repeat one series of a GPU; else its own */
    size_t slot, history;
    enum column_type column_type;
    enum metric_type type;
    enum combination combination;
    uint32_t target; /* among the values */
    double scale;
    bool is_of_gpu, may_be_negative, repeats, ends_run, ends_target;
    bool is_alone; /* it is all that its target has */
};

struct converter {
    struct formulas formulas;
    struct plan plan;
    struct slot_table devices[DEVICE_KINDS]; /* "" is one with no name */
    struct slot_table input_keys;            /* numbers the inputs, alike under every header */
    uint64_t headers;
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
/* `now` is the latest time of any row so far, or NaN. */
void converter_bind(struct converter *converter, const struct schema *schema, double now);

/* Returns whether the bound columns can give the quantity. */
static inline bool converter_can_give(const struct converter *converter, size_t quantity)
{
    return plan_can_know(&converter->plan, converter->formulas.results[quantity]);
}

static inline size_t converter_devices(const struct converter *converter, size_t quantity)
{
    return plan_devices(&converter->plan, converter->formulas.results[quantity]);
}

/* Returns the option that would give more signals of the bound columns, or NULL. */
const char *converter_missing_option(const struct converter *converter);
