/* Names each finding by its worst and longest part, and ranks the findings. */
#pragma once

#include "forensics/finding.h"

/* `tolerance` is the time within which two things are simultaneous. */
void classify(struct finding *finding, double tolerance);
/* Puts the gravest first. They must have been classified. */
void rank_findings(struct finding_list *findings);
