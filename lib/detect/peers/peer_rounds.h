/* Gathers each step of all nodes, and has it judged once no more of them will come. */
#pragma once

#include "detect/peers/judge.h"

/* Zeroed, but for the judge and `by`, at the start. */
struct peer_rounds {
    struct peer_judge judge;
    const char *by;             /* the column that names a node's group; NULL for its job */
    struct column group_column; /* it has no name if the input lacks it */
    struct step_queue queue;
    size_t awaited; /* nodes */
    /* While the input gives one node's samples after another's, a step's peers may yet come. */
    bool holds_steps;
    const struct peer_node *latest_node;
};

MUST_CHECK int peer_rounds_bind(struct peer_rounds *rounds, const struct schema *schema,
                                struct error *err);
/* Takes the events in their order. The result of each is what peer_readings_take gave. */
MUST_CHECK int peer_rounds_take(struct peer_rounds *rounds, struct peer_node *node,
                                const struct step_event *event, struct error *err);
MUST_CHECK int peer_rounds_finish(struct peer_rounds *rounds, struct error *err);
void peer_rounds_free(struct peer_rounds *rounds);
