/* A hash table from node and job to a stage's state. The series are also listed from the least to
 * the most recently seen, so that idle ones can be evicted.
 *
 * Idleness is counted in rounds. A round ends when any node gives a second sample in it, so rounds
 * follow the data's time, but no jump or skew of a clock can speed them up. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/names.h"
#include "series/fleet_clock.h"

struct series {
    char *node, *job;        /* either may be NULL */
    uint64_t seen;           /* the round in which it was last touched */
    double time;             /* set by the caller; NaN at first */
    void *state;             /* set by the caller; NULL at first */
    struct clock_link *link; /* NULL until series_tick */
    struct series *older, *newer, *next_in_bucket;
    uint64_t hash;
};

/* Zeroed means empty. */
struct series_table {
    struct series **buckets, *oldest, *newest;
    size_t bucket_count, count;
};

struct series *series_table_find(const struct series_table *table, const char *node,
                                 const char *job);
/* Finds or adds a series, and makes it the newest. Fails past the limit of live series. */
struct series *series_table_touch(struct series_table *table, const char *node, const char *job,
                                  uint64_t round, struct error *err);
/* Makes one of its series the newest. */
void series_table_renew(struct series_table *table, struct series *series, uint64_t round);
/* Gives a fleet's clock the time of one of the series' samples. */
void series_tick(struct series *series, struct fleet_clock *clock, double time);
/* Returns the oldest series if it has not been seen for `rounds`, else NULL. */
struct series *series_table_idle(const struct series_table *table, uint64_t round, uint64_t rounds);
/* The caller frees the state first. */
void series_table_remove(struct series_table *table, struct series *series);
void series_table_free(struct series_table *table, void (*free_state)(void *state));
