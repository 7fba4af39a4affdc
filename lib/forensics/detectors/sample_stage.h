/* The stage that keeps samples as traces, and runs the checks and the detectors on them. */
#pragma once

#include "forensics/investigation.h"

/* The investigation must have its rules. The detections are complete once the stage is finished. */
struct sink *sample_stage_new(struct investigation *investigation, bool runs_detectors);
