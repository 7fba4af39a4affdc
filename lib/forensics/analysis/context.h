/* The lines that put the findings in their setting: what did no harm, lesser events, and jobs. */
#pragma once

#include "forensics/investigation.h"

/* Takes away a node's findings of services that often fail for a moment, and gives each a line. */
void suppress_flapping_services(struct investigation *investigation, size_t node,
                                struct finding_list *findings);
/* Adds a line for each kind of detection that is in no finding, and for the jobs. */
void add_context(struct investigation *investigation);
