/* Compares the nodes of one group over one step. tspeers(1) describes the method. */
#pragma once

#include "detect/anomaly/anomaly_row.h"
#include "detect/peers/peer_metrics.h"
#include "frame/keys.h"

enum { LEAST_PEERS = 3 };

/* How a node has stood among its peers of late. Zeroed means no step yet. */
struct standing {
    float *levels; /* of each metric: its smoothed deviation, with its sign */
    size_t count;
    double score, threshold;
    double since; /* when the score was last low */
    bool is_apart;
};

/* The middle of a group's values of one metric. */
struct peer_center {
    double median, spread; /* the median is NaN if too few have a value */
};

/* Zeroed, but for the first two, at the start. */
struct comparison {
    const struct peer_metrics *metrics;
    size_t reasons;
    struct peer_center *centers;
    size_t width, peers;
    double *scratch;
    size_t scratch_capacity;
    /* These three are of the node that was judged last. A level is NaN if it was not compared. */
    const struct standing *standing;
    const struct peer_value *values;
    double *levels;
    struct deviation *deviations;
    struct buf sentence;
};

/* Finds the group's centers, in time linear in its size. Each node has `width` values. */
void comparison_start(struct comparison *comparison, const struct peer_value *const *nodes,
                      size_t count, size_t width);
/* Judges one of those nodes. The report is valid until the next call. */
struct anomaly_report comparison_judge(struct comparison *comparison, struct standing *standing,
                                       const struct peer_value *values, struct span span);
void comparison_free(struct comparison *comparison);
/* Leaves it zeroed. */
void standing_free(struct standing *standing);
