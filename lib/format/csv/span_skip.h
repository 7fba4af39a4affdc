/* Tells from a line's time alone that it is not needed, which saves reading its numbers. */
#pragma once

#include "format/csv/layout.h"
#include "format/lines.h"
#include "frame/keys.h"

/* Returns true only for a plain line that fits the layout, and whose Unix time is not in the span.
 */
bool csv_is_outside_span(const struct csv_layout *layout, const struct line *line, char separator,
                         size_t time_slot, struct span span);
