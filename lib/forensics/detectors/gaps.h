/* Detections of missing data: a node or one of its sources that pauses, or stops for good. */
#pragma once

#include "forensics/investigation.h"

void find_gaps(struct investigation *investigation);
