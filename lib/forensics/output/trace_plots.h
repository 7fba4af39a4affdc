/* The pictures of the page, as SVG. */
#pragma once

#include "forensics/investigation.h"

/* Draws a node's findings, events, jobs and main signals over one time axis. Findings up to the
 * number `detailed` link to their sections, and the others to their lines in the list. */
void draw_overview(struct buf *to, const struct investigation *investigation, size_t node,
                   size_t detailed);
/* Draws one of a finding's reasons against its usual range. */
void draw_reason(struct buf *to, const struct investigation *investigation,
                 const struct finding *finding, const struct difference *reason);
/* Returns the CSS class that gives a finding the colour of its severity. */
const char *finding_class(const struct finding *finding);
