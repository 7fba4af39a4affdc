/* Lowers to info, or drops, what the rest of the log shows to be normal. */
#pragma once

#include "forensics/investigation.h"

/* Lowers each rise that levelled off short of its limit, and was then kept. The list must be in
 * order of time. `tolerance` is the time within which two things are simultaneous. */
void suppress_warm_ups(struct detection_list *list, double tolerance);
/* Lowers the anomalies that are the node's load or its first boot, and drops those with no reason.
 */
void suppress_normal_load(const struct investigation *investigation, size_t node,
                          struct detection_list *list);
