/* Most of a node's metrics stand still most of the time. This finds the others, so that a stage can
 * pass over the rest. */
#pragma once

#include "frame/row.h"
#include "signal/metric_history.h"

/* Zeroed means that there has been no row. */
struct changing_cells {
    uint64_t schema_id;
    uint64_t *cells;   /* of the latest row */
    uint64_t *changed; /* a bit for each that differed from the row before */
    uint64_t *due;     /* and for each that is to be looked at in the latest row */
    size_t words;
};

/* Takes a node's next row. A cell is due if it differs from the last row's, or did so in that row,
 * as its rate has only now become 0. Under a new header every cell is. */
void find_changing_cells(struct changing_cells *changing, const struct row *row);

// NOLINTBEGIN(bugprone-macro-parentheses): the name is declared
#define FOR_EACH_CHANGING(slot, changing)                                                          \
    for (size_t word = 0; word < (changing)->words; word++)                                        \
        for (uint64_t left = (changing)->due[word], slot;                                          \
             left && (slot = word * 64 + (unsigned)__builtin_ctzll(left), true); left &= left - 1)
// NOLINTEND(bugprone-macro-parentheses)

/* Has the next row give this slot too, changed or not. */
static inline void changing_cells_revisit(struct changing_cells *changing, size_t slot)
{
    changing->changed[slot / 64] |= UINT64_C(1) << slot % 64;
}

/* A node's samples, as a metric with a value in each of them sees them. Zeroed means none. */
struct sample_clock {
    struct metric_history history;
    size_t samples;
};

static inline void sample_clock_tick(struct sample_clock *clock, double time, double spacing)
{
    clock->samples++;
    metric_advance(&clock->history, 0, time, spacing, NULL);
}

/* Brings the history of a metric that was passed over up to the clock. `counted` is the samples
 * that it has taken in, or 0 if it may not be passed over. Returns how many it had missed. */
static inline size_t catch_up_with(const struct sample_clock *clock, struct metric_history *history,
                                   size_t *counted)
{
    size_t missed = *counted ? clock->samples - *counted : 0;
    if (missed == 0)
        return 0;
    *counted = clock->samples;
    history->time = clock->history.time;
    history->gap = clock->history.gap;
    history->interval = clock->history.interval;
    return missed;
}

/* Leaves it zeroed. */
void changing_cells_free(struct changing_cells *changing);
