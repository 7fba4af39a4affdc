/* The stage that keeps each node's signals, metrics and jobs. Finishing it settles which columns
 * are counters. */
#pragma once

#include "forensics/investigation.h"
#include "signal/convert.h"

struct sink *trace_stage_new(struct investigation *investigation);
/* Returns what holds the signals of the stage's latest row. */
const struct converter *trace_stage_converter(const struct sink *stage);
