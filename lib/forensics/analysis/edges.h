/* Moves the edges of a detection to the change points of the metric that shows it best. */
#pragma once

#include "forensics/investigation.h"

/* `margin` is how far, in seconds, the detector's own edges may be off. An edge stays where the
 * metric has no clear change near it. */
struct span find_edges(const struct trace *trace, const struct difference *shown, struct span span,
                       double margin);
