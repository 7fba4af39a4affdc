/* What a stepper tells its stage of a node: a sample, the end of a step, or the one and then the
 * other. It is complete in itself, as the stepper has gone on by the time that it is read. */
#pragma once

#include "base/arena.h"
#include "frame/keys.h"
#include "signal/expression/evaluate.h"

struct step_event {
    struct stepped_node *node;
    const struct row *row; /* the sample, or NULL */
    double time, spacing;  /* of the node's latest sample, and since the one before; NaN at first */
    double period, step;   /* the node's at present */
    double skew;           /* the seconds by which its clock is ahead of the others' */
    char *const *keys;     /* on which the samples of the step agree */
    uint64_t round;
    struct span span; /* of the step that ends */
    uint32_t samples; /* in that step */
    uint32_t key_count;
    uint32_t next;         /* the node's next event in the batch, or 0 */
    bool restarts;         /* the sample is the node's first, or its time has stepped back */
    bool closes;           /* a step ends */
    bool is_silent;        /* the node's samples are overdue in that step */
    bool has_just_stopped; /* and it is the first such step */
    bool lacks_rates;      /* the node has given only one sample, and another is coming */
    bool has_company;      /* another node has had a sample */
    bool is_last_of_row;   /* of the events that one row of the input has led to */
    void *result;          /* NULL until the stage's work sets it */
};

/* Events to work on together. A node's follow each other, and only the first of all may restart. */
struct step_block {
    struct step_event *events[MOST_LANES];
    size_t count;
    size_t part;
    void *workspace;       /* which no other thread has meanwhile */
    struct arena *results; /* lasts until the events are written; only for part 0 */
};

/* Returns what a stage keeps at this offset in the event's node. */
static inline void *event_state(const struct step_event *event, size_t offset)
{
    return (char *)event->node + offset;
}

/* Returns the node's value of the key with this number, or NULL. */
static inline const char *event_key(const struct step_event *event, size_t key)
{
    return key < event->key_count ? event->keys[key] : NULL;
}

/* Returns the time from which a silent node's samples are missing. */
static inline double event_silent_since(const struct step_event *event)
{
    return event->time + event->period;
}
