/* Applies the rules to the nodes' signals, a block of events at a time. */
#pragma once

#include "detect/check/check_result.h"
#include "series/steps/block_signals.h"

/* Zeroed at the start. */
struct checked_node {
    struct slot_states sums; /* of each input over the open step */
    struct slot_states histories, alarms;
    uint64_t header; /* the converter's, when it was last used */
    struct culprits *culprits;
    struct holders holders;
    struct check_result *results; /* of each check, as of the last step; NULL before the first */
    double no_data_since;         /* NaN while some check has its signals */
};

/* Zeroed, but for the first four, at the start. Only a header changes it. */
struct checker {
    const struct rules *rules;
    const struct converter *converter;
    bool takes_shortcuts;
    size_t offset; /* of the struct checked_node in a node */
    struct plan plan;
    bool *is_given;                    /* of each operation */
    const struct condition **knowable; /* those that the inputs can tell, check by check */
    struct knowable_check *checks;     /* those that have any */
    size_t check_count;
    struct checker_input *inputs;
    size_t input_count, input_capacity;
    struct device_slots sums, alarms; /* by input, and by condition */
    struct leader_columns leaders;
    struct holder_columns holders;
};

/* What a block's steps have shown, with a lane for each that has samples. Zeroed means empty. */
struct check_lanes {
    struct evaluator evaluator;
    struct check_truths *truths;        /* of each knowable check */
    uint64_t stirred;                   /* where some check differs from the lane before */
    size_t next;                        /* lane */
    const struct checked_node *at_rest; /* the node of the lane before, if all its checks are */
};

enum check_news {
    NO_VERDICT,
    SAME_VERDICT, /* the results are those of the block's last verdict, which was this node's */
    NEW_VERDICT,
};

/* Call it once, so that the converter numbers the devices that the rules expect. */
void expect_devices(struct converter *converter, const struct rules *rules);
/* Call after converter_bind. Fails if the rules compute with a column of text. */
MUST_CHECK int checker_bind(struct checker *checker, const struct schema *schema,
                            struct error *err);
void checker_free(struct checker *checker);

/* Adds a block's signals to their steps, and computes the conditions of those that end. `node_key`
 * is the number of that key. */
void checker_compute(const struct checker *checker, struct check_lanes *lanes,
                     const struct signals *signals, const struct step_block *block,
                     size_t node_key);
/* Call it next for each event of the block in turn. It brings the node's results up to date. `name`
 * and `job` may be NULL. */
enum check_news checker_take(const struct checker *checker, struct check_lanes *lanes,
                             const struct step_event *event, const char *name, const char *job);
void check_lanes_free(struct check_lanes *lanes);
void checked_node_free(const struct checker *checker, struct checked_node *node);

/* Returns NULL if no sample has come for the event's verdict. */
static inline struct check_result *checker_results(const struct checker *checker,
                                                   const struct step_event *event)
{
    const struct checked_node *node = event_state(event, checker->offset);
    return event->is_silent ? NULL : node->results;
}

/* The rest is shared by binding and running. */

/* One device's value of one of the rules' inputs. */
struct checker_input {
    const struct rule_input *rule;
    uint32_t device, sum;
    enum { FROM_NOWHERE, FROM_SIGNAL, FROM_COLUMN } source; /* under the present header */
    bool takes_latest;
    size_t slot; /* of the column */
    enum column_type type;
};

struct knowable_check {
    size_t number;
    size_t first, count; /* among the knowable conditions */
};
