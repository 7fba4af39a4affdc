/* The reasons and the sentence for a step that a baseline has judged. */
#pragma once

#include "detect/anomaly/deviation.h"
#include "detect/baseline/detector.h"

/* Zeroed at the start. */
struct explanation {
    struct deviation *deviations;
    size_t count, capacity;
    struct buf sentence;
};

/* Ranks the metrics as far as `wanted`. In an alarm, those that only move with another come after
 * the other large ones. */
void explain_step(struct explanation *explanation, const struct metric_columns *columns,
                  struct watched_node *node, const struct observation *step, size_t wanted);
/* Returns the evidence for the node's latest verdict. Unless that is IS_LEARNING or IS_USUAL, call
 * explain_step first. */
const char *say_verdict(struct explanation *explanation, const struct baseline *baseline);
void explanation_free(struct explanation *explanation);
