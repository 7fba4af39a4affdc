/* Games in memory, to be played more than once or in another order. */
#pragma once

#include "base/buf.h"
#include "bayes/game.h"
#include "states/journal.h"

/* Zeroed means empty. */
struct season {
    struct buf bytes;
    const struct game **games; /* in their order of arrival */
    size_t count;
};

/* Takes each game of the journal with this chance. */
MUST_CHECK int season_load(struct season *season, struct journal *journal, double chance,
                           struct error *err);
void season_free(struct season *season);

/* The games' numbers, shuffled `passes` times over; with no passes, once in order. The caller frees
 * it. */
size_t *season_schedule(const struct season *season, size_t passes, uint64_t seed, size_t *length);
