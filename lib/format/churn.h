/* When a reader drops the columns of devices and series that have gone, as containers' do. */
#pragma once

#include "base/cstring.h"

/* Zeroed at the start. */
struct churn {
    uint64_t now;      /* counts the samples; set by the reader */
    unsigned mistakes; /* times that what was dropped came back */
    uint64_t dropped;  /* the hash of one such name */
};

static inline bool churn_is_dead(const struct churn *churn, uint64_t last_seen)
{
    enum { PATIENCE = 20 };
    return (churn->now - last_seen) >> 2 * churn->mistakes >= PATIENCE;
}

/* A header that changes has its cost too, so a few dead columns stay. */
static inline bool churn_is_due(size_t dead_columns, size_t columns)
{
    enum { SPARE_COLUMNS = 256 };
    return dead_columns >= SPARE_COLUMNS && 2 * dead_columns > columns;
}

static inline void churn_drop(struct churn *churn, const char *name)
{
    churn->dropped = hash_text(name);
}

/* A name that comes back was only rare, so from then on the reader waits longer. */
static inline void churn_add(struct churn *churn, const char *name)
{
    if (churn->dropped && churn->dropped == hash_text(name) && churn->mistakes < 16) {
        churn->mistakes++;
        churn->dropped = 0;
    }
}
