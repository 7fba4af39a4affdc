/* Which states drove a prediction. */
#pragma once

#include "bayes/league.h"

struct reason {
    uint32_t term;
    double share; /* of all the evidence for the class */
};

/* Zeroed means empty. */
struct reasons {
    struct reason *items;
    size_t count, capacity;
    uint32_t *holders; /* of each shared term: the services that are in its state */
    size_t holder_count;
};

/* Finds the `most` strongest states that favour a class over its rival, strongest first. */
void reasons_find(struct reasons *reasons, const struct league *league, const struct rules *rules,
                  const struct game *game, size_t class_id, size_t rival, size_t most);
void reasons_free(struct reasons *reasons);
