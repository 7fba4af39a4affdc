/* Holds the first rows of the input, to find the period and the counters from them. */
#pragma once

#include "frame/row.h"
#include "series/period.h"
#include "series/series_table.h"
#include "signal/counters.h"

struct held_row {
    struct row *row;
    const struct series *series;
    double time;
};

/* Zeroed means empty. */
struct lookahead {
    struct held_row *rows;
    size_t count, capacity, bytes;
    struct series_table series;
    const struct series *longest;
    size_t longest_count; /* the number of its samples */
};

MUST_CHECK int lookahead_add(struct lookahead *lookahead, const struct row *row, struct error *err);
/* Returns whether one series has that many rows, or holding more would take too much memory. */
bool lookahead_has(const struct lookahead *lookahead, size_t rows);
struct period lookahead_period(const struct lookahead *lookahead);
/* Returns how the column moves in the longest series. */
struct trend lookahead_trend(const struct lookahead *lookahead, const char *name,
                             enum column_nature nature);
void lookahead_free(struct lookahead *lookahead);
