/* Gathers the detections of each incident into one finding. */
#pragma once

#include "forensics/finding.h"

/* The detections are one node's, in order of time. `tolerance` is the time
 * within which two things are simultaneous. */
struct finding_list correlate(struct detection_list *detections, double tolerance);
