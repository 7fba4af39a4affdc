/* The sentences of an investigation, as plain text for the terminal, the page and the rows. */
#pragma once

#include "forensics/investigation.h"

/* Adds "rose to 9 (usually 1 to 2)". */
void add_change(struct buf *to, const struct investigation *investigation, size_t node,
                const struct difference *difference);
/* Adds a detection's evidence. One that names no fault is told by up to this many of its reasons.
 */
void add_detection_words(struct buf *to, const struct investigation *investigation, size_t node,
                         const struct detection *detection, size_t reasons);
/* Adds the node's name and a colon, if there are several. */
void add_node_prefix(struct buf *to, const struct investigation *investigation, size_t node);
/* Adds a line each for what was checked, and for what could not be. */
void list_coverage(const struct investigation *investigation, struct names *lines);
/* Returns the time over which a finding's reasons are drawn. */
struct span span_shown(const struct investigation *investigation, const struct finding *finding);
