/* Sorts the rows of one step into groups of peers, and gives a verdict for each. */
#pragma once

#include "detect/peers/compare.h"
#include "detect/peers/step_queue.h"

/* Zeroed at the start. */
struct peer_node {
    struct row_keys *keys; /* of its latest event */
    bool is_awaited;       /* it has given a sample, and has not fallen silent since */
    size_t queued_rows;    /* that have not been judged yet */
    char *judged_group;    /* in which it has its standing */
    struct standing standing;
    const char *verdict; /* the latest */
};

/* Zeroed, but for the first three and the start of the comparison, at the start. */
struct peer_judge {
    int (*take)(void *context, const struct queued_row *row, struct anomaly_report *report,
                struct error *err);
    void *context;
    const char *group_key; /* such as job */
    struct comparison comparison;
    struct buf sentence;
    struct arena scratch;
};

MUST_CHECK int judge_step(struct peer_judge *judge, const struct queued_step *step,
                          struct error *err);
/* Judges a row that has no values. */
MUST_CHECK int judge_empty_row(struct peer_judge *judge, const struct queued_row *row,
                               struct error *err);
void peer_judge_free(struct peer_judge *judge);
void peer_node_free(struct peer_node *node);
