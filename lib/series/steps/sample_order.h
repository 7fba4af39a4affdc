/* Gives each sample its node and its time, and skips those that are repeated or late. */
#pragma once

#include "frame/keys.h"
#include "series/series_table.h"

/* The start of a node's state, which a stage may extend. */
struct ordered_node {
    double spacing; /* between its last two samples; NaN before the second */
    bool resumes;   /* it comes from an earlier run, whose samples are skipped if they come again */
};

/* Zeroed, but for the first two, at the start. */
struct sample_order {
    double period;     /* of rows that have no time; 0 if it is not given */
    size_t node_bytes; /* of a node's state */
    struct series_table nodes;
    uint64_t round;     /* as in series_table.h */
    double latest_time; /* of any sample, or 0 */
    struct key_slots keys;
    size_t skipped, seen_before;
    bool has_advised;
};

enum sample_place {
    SAMPLE_FAILED = -1,
    SAMPLE_SKIPPED, /* a repeat, or a little out of order */
    SAMPLE_FOLLOWS,
    SAMPLE_RESTARTS, /* the node's first, or time has stepped back, as between two logs */
};

MUST_CHECK int sample_order_bind(struct sample_order *order, const struct schema *schema,
                                 struct error *err);
/* Finds or adds a node, whose state is zeroed at first. Fails past the limit of live series. */
struct series *sample_order_node(struct sample_order *order, const char *name, struct error *err);
/* Gives the row's node, whose `time` is then the row's. */
MUST_CHECK enum sample_place sample_order_take(struct sample_order *order, const struct row *row,
                                               struct series **node, struct error *err);
/* Returns the latest time of any sample so far, or NaN. */
static inline double sample_order_now(const struct sample_order *order)
{
    return order->nodes.count ? order->latest_time : NAN;
}

/* Says how many rows were skipped. */
void sample_order_report(const struct sample_order *order);
/* The caller first frees what the nodes' states point to. */
void sample_order_free(struct sample_order *order);
