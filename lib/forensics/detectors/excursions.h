/* Spans in which a metric leaves its level. They are found by looking both ways, so they need no
 * time to learn, as the detector does. */
#pragma once

#include "forensics/investigation.h"

/* The detector knows too little of a node for this long to tell a fault from another phase. */
#define WARM_UP_SECONDS (6 * 3600.0)

/* With a healthy span, the level is that of the span. Without one it is that of the whole log, and
 * what recurs or follows the node's work is only context. */
void find_excursions(struct investigation *investigation);

/* Returns the time over which a metric is smoothed. */
double block_seconds(const struct forensics_options *options, const struct trace *trace);
/* Returns the time until which the detector is still learning the node. */
double warm_up_end(const struct trace *trace);
/* Returns whether the checks speak for the metric. */
bool is_checked_metric(const struct investigation *investigation, size_t node, size_t metric);
