/* What nodes are compared by: their signals, and the columns that vitals does not know. */
#pragma once

#include "base/running_mean.h"
#include "detect/anomaly/deviation.h"
#include "series/steps/metric_means.h"
#include "signal/convert.h"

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
};

/* The signals come first, and then the other columns. */
struct peer_metrics {
    struct converter converter;
    struct metric_columns columns;
    struct peer_metric *items;
    size_t count, signal_count;
    size_t *quantities; /* of each signal */
};

/* What is gathered of one node. Zeroed means empty. */
struct peer_readings {
    struct converter_state converter;
    struct running_mean *signals;
    uint32_t *devices; /* for each, the one that gave the latest value */
    struct metric_means columns;
    double *amounts; /* as of the step before */
    size_t amount_count;
    double amounts_time;
};

/* One metric's value over a step, and the least change that its digits can show. */
struct peer_value {
    double value;
    float resolution;
    uint32_t device; /* the number of the one that it is of, plus 1; or 0 */
};

void peer_metrics_init(struct peer_metrics *metrics, struct machine_size size,
                       const char *left_out);
void peer_metrics_bind(struct peer_metrics *metrics, const struct schema *schema);
void peer_metrics_free(struct peer_metrics *metrics);

void peer_readings_add(struct peer_readings *readings, struct peer_metrics *metrics,
                       const struct row *row, double time, double spacing);
/* Ends the step that starts at `time`, and gives a value for each metric. */
void peer_readings_take(struct peer_readings *readings, struct peer_metrics *metrics, double time,
                        double period, struct peer_value *values);
/* Returns the name of the device that a value of this metric is of, or NULL. */
const char *peer_value_device(const struct peer_metrics *metrics, size_t metric,
                              struct peer_value value);
/* Leaves them empty. */
void peer_readings_free(struct peer_readings *readings);
