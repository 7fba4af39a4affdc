/* Finds what comes back each hour, day or week, which is the node's routine. */
#pragma once

#include "forensics/investigation.h"

/* Marks such detections as scheduled, and gives each routine a line of context. */
void suppress_scheduled(struct investigation *investigation, size_t node,
                        struct detection_list *list);
