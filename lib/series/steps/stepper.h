/* The frame of a stage that writes a row for each node and step. It puts the samples in order, cuts
 * each node's time into steps, and notices when a node stops. */
#pragma once

#include "base/cpu.h"
#include "frame/sink.h"
#include "series/steps/clock_skew.h"
#include "series/steps/sample_order.h"
#include "series/steps/step_batches.h"
#include "series/steps/step_clock.h"

/* The start of a node's state, which a stage extends. The stage's work must not read it. */
struct stepped_node {
    struct ordered_node ordered;
    struct step_clock clock;
    double first_time, last_time;
    double joined_at; /* by the fleet's clock */
    double skew;      /* the seconds by which its clock is ahead of the others' */
    size_t samples;   /* in the open step */
    bool is_silent;   /* its samples are overdue, as of the last step that has closed */
    char **keys;      /* on which the samples of the latest step agree */
    size_t key_count;
    struct batched_node batched;
    char gap[CACHE_LINE];
};

struct stepper;

/* But for `events`, these run on the caller's thread. */
struct step_handler {
    struct step_work events; /* whose stage is the stepper */
    /* `keys` is the schema of the output's keys if they have changed, and else NULL. All
     * earlier events have been written. */
    int (*bind)(struct stepper *stepper, const struct schema *in, const struct schema *keys,
                struct error *err);
    /* These two may be NULL. The first follows each sample, whose events may still be waiting. The
     * second comes once the last step has been written. */
    int (*after_sample)(struct stepper *stepper, struct error *err);
    int (*finish)(struct stepper *stepper, struct error *err);
    void (*free_node)(struct stepper *stepper, struct stepped_node *node);
    /* Frees the stage itself too. */
    void (*free)(struct stepper *stepper);
};

struct step_options {
    double period; /* of rows that have no time; 0 if it is not given */
    double step;   /* 0 for the period or 5 s, whichever is longer */
    /* With none, a sample's events are written before the next sample is taken. Else they wait for
     * a batch to fill, or for a flush. */
    unsigned threads;
};

/* A stage embeds this as its first member. */
struct stepper {
    struct sink sink;
    const struct step_handler *handler;
    struct step_batches *batches;
    struct schema *schema; /* of the rows in the batches */
    double forced_step;
    bool leaves_steps_open; /* at the end, for a later run to go on with */
    bool keeps_nodes;       /* however long they are silent */
    struct names keys;      /* the text keys of every header so far */
    size_t *key_slots;      /* in the input, of each of those */
    size_t node_key, job_key;
    struct field *key_fields;
    /* What follows changes with each sample, while other threads read the rest. */
    char gap_before[CACHE_LINE];
    struct sample_order order;
    struct step_event *latest_event;
    size_t numbered; /* nodes */
    uint64_t swept_round;
    struct fleet_clock fleet_clock;
    struct usual_clock usual_clock;
    char gap_after[CACHE_LINE];
};

void stepper_init(struct stepper *stepper, const struct step_handler *handler,
                  struct step_options options, size_t node_bytes);
/* Returns the keys of the event's row, which end in `start` and `end`, and are valid until the next
 * call. Only a write may. */
struct field *stepper_keys(struct stepper *stepper, const struct step_event *event);
/* Returns an event that tells how the node stands now. Call it only when no other is waiting. */
struct step_event stepper_present(const struct stepper *stepper, struct stepped_node *node);
