/* The stage that keeps each node's signals, metrics and jobs. Finishing it settles which columns
 * are counters. */
#pragma once

#include "forensics/investigation.h"
#include "signal/convert.h"

/* `converter` is that of the stage which gets each header and row before this one. */
struct sink *trace_stage_new(struct investigation *investigation,
                             const struct converter *converter);
