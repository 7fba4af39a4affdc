/* Keeps what the table of metrics has said of a name, as a new header has mostly those of the last.
 */
#pragma once

#include "signal/metrics.h"

struct near_misses {
    bool has_row;            /* one that gives a quantity, whether or not its signature is there */
    bool may_differ_in_case; /* from a row that it has not matched */
};

bool look_up_cache_find(const char *name, struct column_meaning *found, struct near_misses *misses);
/* It holds about twice as many names as the header has `columns`. */
void look_up_cache_add(const char *name, const struct column_meaning *found,
                       struct near_misses misses, size_t columns);
