/* Keeps each node's signals and metrics in a trace, and at the end settles which columns are
 * counters. */
#pragma once

#include "forensics/investigation.h"
#include "series/steps/changing_cells.h"
#include "series/steps/step_event.h"
#include "signal/signals.h"

/* Zeroed at the start. */
struct traced_node {
    struct trace trace;
    struct column_state *columns; /* by metric, from the first that is no quantity */
    size_t width;
    uint32_t *signal_cells; /* by quantity, for trace_put */
    struct changing_cells changing;
    struct sample_clock clock; /* of the samples that were traced */
};

/* Only a header changes it. */
struct tracer {
    struct investigation *investigation;
    struct traced_column *columns; /* by slot; one that is not traced has no `column` */
    size_t column_count;
    size_t *given, given_count; /* the signals that the header can give */
    struct span kept;
    size_t late_columns, nodes_at_header;
    bool is_late; /* the header comes in the middle of a node's log */
};

void tracer_init(struct tracer *tracer, struct investigation *investigation);
/* Call after converter_bind. So many nodes have had a sample. */
MUST_CHECK int tracer_bind(struct tracer *tracer, const struct converter *converter,
                           const struct schema *schema, size_t nodes, struct error *err);
/* Takes the sample of the event in this lane of the signals. */
void tracer_take(const struct tracer *tracer, struct traced_node *node,
                 const struct step_event *event, const struct signals *signals, size_t lane);
void tracer_free(struct tracer *tracer);

/* Returns the finished trace, and leaves the node an empty one. */
struct trace traced_node_finish(struct traced_node *node);
void traced_node_free(struct traced_node *node);
