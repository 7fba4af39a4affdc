/* Applies the rules to the signals of a node, a step at a time. */
#pragma once

#include "detect/check/check_result.h"
#include "signal/convert.h"

/* Zeroed at the start. */
struct checked_node {
    struct per_device sums[DEVICE_KINDS]; /* of each input over the open step */
    size_t samples;                       /* in the open step */
    uint64_t header;                      /* the converter's, when it was last used */
    struct histories histories;
    struct per_device alarms[DEVICE_KINDS];
    struct culprits *culprits;
    struct holders holders;
    struct check_result *results; /* of each check, as of the last step; NULL before the first */
};

/* Zeroed, but for the first three, at the start. */
struct checker {
    const struct rules *rules;
    const struct converter *converter;
    bool takes_shortcuts;
    struct evaluator evaluator;
    bool *is_given;                    /* of each operation */
    const struct condition **knowable; /* those that the inputs can tell, check by check */
    size_t *first_knowable;            /* of each check, and then their number */
    struct checker_input *inputs;
    size_t input_count;
    size_t *sum_slots, sums_of[DEVICE_KINDS]; /* of each of the rules' inputs, and their numbers */
    struct leader_columns leaders;
    struct holder_columns holders;
};

/* Call after converter_bind. Fails if the rules compute with a column of text. */
MUST_CHECK int checker_bind(struct checker *checker, const struct schema *schema,
                            struct error *err);
void checker_free(struct checker *checker);
/* Adds the signals that the converter has made of this row to the node's open step. */
void checker_add(const struct checker *checker, struct checked_node *node, const struct row *row,
                 double time, double spacing);
/* Ends the step, and brings the node's results up to date. `name` and `job` may be NULL. */
void checker_judge(struct checker *checker, struct checked_node *node, double start, double length,
                   const char *name, const char *job);
/* Ends the node's alarms, as its data has stopped. */
void checked_node_interrupt(const struct checker *checker, struct checked_node *node);
void checked_node_free(const struct checker *checker, struct checked_node *node);
