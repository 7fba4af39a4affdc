/* The frame of a stage that writes a row for each node and step. It puts the samples in order, cuts
 * each node's time into steps, and notices when a node stops. */
#pragma once

#include "frame/sink.h"
#include "series/steps/clock_skew.h"
#include "series/steps/sample_order.h"
#include "series/steps/step_clock.h"

/* The start of a node's state, which a stage extends. */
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
};

struct step {
    struct span span;
    size_t samples;
    bool has_just_stopped; /* it is the first in which the node is silent */
    bool lacks_rates;      /* the node has given only one sample, and another is coming */
};

struct stepper;

struct step_handler {
    /* `keys` is the schema of the output's keys if they have changed, and else NULL. */
    int (*bind)(struct stepper *stepper, const struct schema *in, const struct schema *keys,
                struct error *err);
    /* Comes before a node's first sample, and whenever its time has stepped back. */
    void (*restart)(struct stepper *stepper, struct stepped_node *node);
    /* The sample's time is the node's `last_time`. */
    void (*add)(struct stepper *stepper, struct stepped_node *node, const struct row *row);
    int (*close)(struct stepper *stepper, struct stepped_node *node, const struct step *step,
                 struct error *err);
    /* These two may be NULL. The first follows each sample, and the second the last step. */
    int (*after_sample)(struct stepper *stepper, struct error *err);
    int (*finish)(struct stepper *stepper, struct error *err);
    void (*free_node)(struct stepper *stepper, struct stepped_node *node);
    /* Frees the stage itself too. */
    void (*free)(struct stepper *stepper);
};

struct step_options {
    double period; /* of rows that have no time; 0 if it is not given */
    double step;   /* 0 for the period or 5 s, whichever is longer */
};

/* A stage embeds this as its first member. */
struct stepper {
    struct sink sink;
    const struct step_handler *handler;
    struct sample_order order;
    double forced_step;
    bool leaves_steps_open; /* at the end, for a later run to go on with */
    struct names keys;      /* the text keys of every header so far */
    size_t *key_slots;      /* in the input, of each of those */
    size_t job_key;
    struct field *key_fields;
    uint64_t swept_round;
    struct fleet_clock fleet_clock;
    struct usual_clock usual_clock;
};

void stepper_init(struct stepper *stepper, const struct step_handler *handler,
                  struct step_options options, size_t node_bytes);
/* Returns how many keys an output row has. The last two are `start` and `end`. */
size_t stepper_key_count(const struct stepper *stepper);
/* Returns the keys of a row, which are valid until the next call. */
const struct field *stepper_keys(struct stepper *stepper, const struct stepped_node *node,
                                 struct span span);

/* Returns the node's value of the key with this number, or NULL. */
static inline const char *stepped_node_key(const struct stepped_node *node, size_t key)
{
    return key < node->key_count ? node->keys[key] : NULL;
}

/* Returns the time from which a silent node's samples are missing. */
static inline double stepped_node_silent_since(const struct stepped_node *node)
{
    return node->last_time + node->clock.period;
}
