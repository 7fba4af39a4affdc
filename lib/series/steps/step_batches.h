/* Gathers a stepper's events in batches, and has threads work on them. Each node belongs to one
 * shard, whose work is done in order, so no result depends on the number of threads. */
#pragma once

#include "series/steps/step_event.h"

/* What a stage does with its events. These may run on any thread, and change only the stage's part
 * of the nodes, unless it says otherwise. */
struct step_work {
    /* The parts of the work on one node are independent, and may run side by side. */
    size_t parts, workspace_bytes;
    void (*work)(void *stage, const struct step_block *block);
    /* Takes each event after all its work, in their order. It may change the stage. It may be NULL.
     */
    int (*write)(void *stage, const struct step_event *event, struct error *err);
    /* A workspace is zeroed at first. */
    void (*free_workspace)(void *workspace);
};

/* What the batches keep in each node. Zeroed, but for `number`, at the start. */
struct batched_node {
    size_t number;
    uint64_t batch; /* of its latest event, from 1 */
    uint32_t event;
};

struct step_batches;

/* With no threads, each event is a block, and is written before the next is worked on. Its row must
 * then last until the next drain. */
struct step_batches *step_batches_new(const struct step_work *work, void *stage, unsigned threads);
/* Returns a new event of the node with a copy of the row, which may be NULL. The caller sets all
 * but `row` and `next`. It is valid until the next call. */
struct step_event *step_batches_add(struct step_batches *batches, struct batched_node *node,
                                    const struct row *row);
/* Frees the memory once the events so far have been written. */
void step_batches_retire(struct step_batches *batches, void *memory);
/* Passes on the batch if it is large enough for so many nodes. Both fail once a write has. */
MUST_CHECK int step_batches_pass_on(struct step_batches *batches, size_t nodes, struct error *err);
/* Returns once every event has been written. */
MUST_CHECK int step_batches_drain(struct step_batches *batches, struct error *err);
void step_batches_free(struct step_batches *batches);
