/* The one rule for whether a column is a cumulative counter: by its name, else by its values. */
#pragma once

#include "base/text_list.h"
#include "signal/metrics.h"

/* `named` holds the patterns of --counters, and may be NULL. */
enum column_nature column_nature_of(const struct column *column, const struct column_meaning *found,
                                    const struct text_list *named);

/* Returns whether the name leaves no doubt. */
static inline bool nature_is_known(enum column_nature nature)
{
    return nature == NATURE_GAUGE || nature == NATURE_COUNTER;
}

/* So many values tell a counter, if it mostly rises. */
enum { VALUES_OF_COUNTER = 10 };

/* How a column's values have moved. Zeroed means no value yet. */
struct trend {
    double first, latest;
    size_t values, rises;
    bool falls; /* as no counter does, or is negative */
    bool has_fractions;
    bool is_counter; /* as far as can be told now */
};

/* NaN is skipped. `is_rounded` says that the value has lost digits, which may hide a rise. */
void trend_add(struct trend *trend, enum column_nature nature, double value, bool is_rounded);
/* Returns whether it never falls, and rises in at least half of its steps, however few. */
bool trend_climbs(const struct trend *trend);
/* Returns whether it never falls, from a start far above any percentage or state. */
bool trend_stays_high(const struct trend *trend);
