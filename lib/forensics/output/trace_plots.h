/* The pictures of the page, as SVG. */
#pragma once

#include "forensics/investigation.h"

/* Draws a node's findings, events, jobs and main signals over one time axis. `coarseness` is as in
 * a plot. */
void draw_overview(struct buf *to, const struct document *document,
                   const struct investigation *investigation, size_t node, double coarseness);
/* Draws one of a finding's reasons against its usual range. */
void draw_reason(struct document *document, const struct entry *entry, struct figure *figure,
                 const struct investigation *investigation, const struct finding *finding,
                 const struct difference *reason);
/* Returns the CSS class that gives a detection the colour of this severity. */
const char *detection_colour(const struct detection *detection, enum severity severity);
