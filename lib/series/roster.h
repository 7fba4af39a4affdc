/* The series that are live, in the order they were last seen, so that the idle can be forgotten.
 *
 * Idleness is counted in rounds. A round ends when any node gives a second sample in it, so rounds
 * follow the data's time, but no jump or skew of a clock can hurry them. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/names.h"

struct member {
    char *node, *job; /* either may be NULL */
    uint64_t seen;    /* the round */
    double time;      /* the owner's to set; NaN at first */
    void *state;      /* the owner's; NULL at first */
    struct member *older, *newer, *same_bucket;
    uint64_t hash;
};

/* Zeroed means empty. */
struct roster {
    struct member **buckets, *oldest, *newest;
    size_t bucket_count, count;
};

struct member *roster_find(const struct roster *roster, const char *node, const char *job);
/* Finds or adds a member, and makes it the newest. Fails past the limit of live series. */
struct member *roster_see(struct roster *roster, const char *node, const char *job, uint64_t round,
                          struct error *err);
/* The oldest member if it has not been seen for `rounds`; else NULL. */
struct member *roster_idle(const struct roster *roster, uint64_t round, uint64_t rounds);
/* Its state is the caller's to free first. */
void roster_remove(struct roster *roster, struct member *member);
void roster_free(struct roster *roster, void (*free_state)(void *state));

/* Counts rounds, and finds nodes that fall silent while others go on. A node's state is one
 * allocation, or NULL. Zeroed means empty. */
struct node_watch {
    struct roster nodes;
    uint64_t round;
};

struct member *node_watch_see(struct node_watch *watch, const char *node, double time,
                              struct error *err);
/* A node that has missed both `rounds` and, by `now`, more than `seconds`; else NULL. The caller
 * removes it. */
struct member *node_watch_silent(struct node_watch *watch, uint64_t rounds, double seconds,
                                 double now);

enum { SERIES_NAME_BYTES = 160 };

/* For messages, such as "node n07, job 4412". */
const char *series_name(const char *node, const char *job, char name[SERIES_NAME_BYTES]);
