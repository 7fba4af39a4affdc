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
/* Adds "2 findings on n07". */
void add_headline(struct buf *to, const struct investigation *investigation);
/* Adds the verdict, with the culprit and the node. */
void add_finding_name(struct buf *to, const struct investigation *investigation,
                      const struct finding *finding);
/* Adds how grave it is, whose, and what to do. */
void add_finding_assessment(struct buf *to, const struct finding *finding);
struct phrase phrase_finding_span(const struct investigation *investigation,
                                  const struct finding *finding);
/* Adds a line each for what was checked, and for what could not be. */
void list_coverage(const struct investigation *investigation, struct names *lines);
/* Returns whether a short account of `most` lines has this line of the narrative. */
bool is_in_short_narrative(const struct finding *finding, size_t line, size_t most);
/* Returns whether the narrative says no more than the reasons do. */
bool narrative_repeats_reasons(const struct finding *finding);
/* Returns the nodes, the worst first, and how many have a finding. The caller frees them. */
size_t *rank_nodes(const struct investigation *investigation, size_t *troubled);
/* Returns the time over which a finding's reasons are drawn. */
struct span span_shown(const struct investigation *investigation, const struct finding *finding);
