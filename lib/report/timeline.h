/* Draws the whole log as a timeline: a strip for each node, with its episodes. */
#pragma once

#include "report/document.h"

void timeline_draw(struct document *document, const struct report *report);
