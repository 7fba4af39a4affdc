/* Sums up the rows of each run, job or other group as one row that a person can label. */
#pragma once

#include "query/picks.h"

/* Zeroed means empty. */
struct bundles {
    struct names names;
    struct bundle *items;
    size_t capacity;
};

void bundles_add(struct bundles *bundles, const char *name, const struct candidate *candidate,
                 const struct row *row);
/* A group's row spans its rows' times, has the keys on which they agree, and their mean numbers. */
void bundles_offer(struct bundles *bundles, struct picks *picks);
void bundles_free(struct bundles *bundles);
