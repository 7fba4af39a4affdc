/* Finds what visibly differs in each detection, and sets its edges by that. */
#pragma once

#include "forensics/analysis/contrast.h"

void explain(const struct investigation *investigation, size_t node, struct detection_list *list);
/* Returns whether any of a detection's reasons is beyond all the rest of the log. */
bool stands_out_in_log(const struct investigation *investigation, size_t node,
                       const struct detection *detection);
/* Returns whether a metric may be a reason, where signals may speak for the columns. */
bool may_be_reason(const struct investigation *investigation, size_t node, size_t metric);
