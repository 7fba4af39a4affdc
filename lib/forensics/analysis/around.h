/* Answers "what changed here?". */
#pragma once

#include "forensics/investigation.h"

/* Keeps only the node's findings near the time that the options give, and ranks the metrics that
 * changed there as the reasons of one of them, which may be new. */
void look_around(struct investigation *investigation, size_t node, struct finding_list *findings);
