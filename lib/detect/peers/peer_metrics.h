/* What nodes are compared by: their signals, and the columns that vitals does not know. */
#pragma once

#include "base/running_mean.h"
#include "detect/anomaly/deviation.h"
#include "series/steps/metric_means.h"
#include "series/steps/step_event.h"
#include "signal/signals.h"

struct peer_metric {
    const char *name;
    struct metric_unit unit;
    /* A difference matters if it is more than `least`, plus this share of the smaller value. */
    double least, least_share;
    /* It is an amount that a node holds. A first rank may always hold more, so only its growth is
     * compared. */
    bool is_amount;
    /* Of a signal: how its devices' values become one. With COMBINE_SUM it is of no one device. */
    enum combination combination;
    size_t quantity; /* NOT_FOUND for a column */
    size_t number;   /* among the possible signals, and then the columns. It settles ties. */
};

/* The signals and columns that any header has given, in the order in which they came. */
struct peer_metrics {
    const struct converter *converter;
    struct metric_columns columns;
    struct peer_metric *items;
    size_t count, capacity;
    struct peer_metric *signals; /* all that are possible; one that is an item has no name here */
    size_t signal_count, column_count;
};

/* What is gathered of one node. Zeroed means empty. */
struct peer_readings {
    struct peer_reading {
        struct running_mean signal;
        double amount;   /* as of the step before */
        uint32_t device; /* that gave the latest value */
    } * items;
    size_t count;
    struct metric_means columns;
    double amounts_time;
};

/* One metric's value over a step, and the least change that its digits can show. */
struct peer_value {
    double value;
    float resolution;
    uint32_t device : 31; /* the number of the one that it is of, plus 1; or 0 */
    uint32_t is_rate : 1;
};

void peer_metrics_init(struct peer_metrics *metrics, const struct converter *converter,
                       const char *left_out);
/* Call after converter_bind. */
void peer_metrics_bind(struct peer_metrics *metrics, const struct schema *schema);
void peer_metrics_free(struct peer_metrics *metrics);

/* Takes the event in this lane of the signals. If it ends a step that has samples, returns a value
 * for each metric, from the arena; else NULL. */
struct peer_value *peer_readings_take(struct peer_readings *readings,
                                      const struct peer_metrics *metrics,
                                      const struct step_event *event, const struct signals *signals,
                                      size_t lane, struct arena *arena);
/* Returns the name of the device that a value of this metric is of, or NULL. */
const char *peer_value_device(const struct peer_metrics *metrics, size_t metric,
                              struct peer_value value);
/* Leaves them empty. */
void peer_readings_free(struct peer_readings *readings);
