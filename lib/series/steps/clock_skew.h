/* Finds the nodes whose clocks differ from most, where samples come in the order of their arrival.
 */
#pragma once

#include "series/series_table.h"

/* Zeroed at the start. */
struct usual_clock {
    double time, tolerance; /* the median of the nodes' latest times, and how far others may be */
    uint64_t round;
    size_t samples; /* since it was found */
    bool is_known;
    size_t noted;
};

/* Takes a sample of a node, whose link has had it. Returns by how many seconds its clock is ahead,
 * given the answer before; that is 0 at first, and for a clock that is about right. */
double clock_skew_of(struct usual_clock *usual, const struct series_table *nodes, uint64_t round,
                     const struct series *node, size_t node_samples, double before);
/* Says that the node's clock is so far ahead. */
void note_clock_skew(struct usual_clock *usual, const char *node, double skew);
