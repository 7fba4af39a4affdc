/* Holds the nodes' finished steps until their peers have finished the same. */
#pragma once

#include "detect/peers/peer_metrics.h"

/* A node's keys and group for a while, which its rows share. */
struct row_keys {
    size_t users, count;
    char *group; /* NULL for none */
    char *keys[];
};

/* One node's step. */
struct queued_row {
    struct peer_node *node;
    struct row_keys *keys;
    struct span span;
    double silent_since; /* NaN unless the node is silent */
    size_t first, width; /* among the step's values; `first` is NOT_FOUND if no sample came */
};

/* The rows that end at one time. */
struct queued_step {
    double end;
    struct queued_row *rows;
    size_t count, capacity;
    struct peer_value *values;
    size_t value_count, value_capacity;
    uint64_t round; /* in which the latest came */
};

/* Zeroed means empty. The earliest comes first. */
struct step_queue {
    struct queued_step *steps;
    size_t count, capacity;
    size_t bytes;             /* about what the rows take */
    struct queued_step spare; /* whose memory the next step gets */
};

/* Replaces the keys if they are not these. They may be NULL. */
void row_keys_renew(struct row_keys **keys, const struct step_event *event, const char *group);
void row_keys_release(struct row_keys *keys);

/* Adds the row of an event, and copies its `width` values, which may be NULL. */
void step_queue_add(struct step_queue *queue, struct queued_row row, const struct step_event *event,
                    const struct peer_value *values);
/* Frees `count` steps from this place on. */
void step_queue_remove(struct step_queue *queue, size_t first, size_t count);
void step_queue_free(struct step_queue *queue);
