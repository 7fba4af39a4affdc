/* Finds the process behind a fault. Each sample names the leader in each use of the node, and the
 * culprit is the one that has led by most of late, so that no passing process takes the blame. */
#pragma once

#include "base/buf.h"
#include "frame/leaders.h"
#include "frame/row.h"
#include "text/number.h"

/* Where a stream names the leaders. */
struct leader_columns {
    const struct column *of[LEADER_KINDS][LEADER_PARTS];
    bool are_present;
};

void leader_columns_bind(struct leader_columns *columns, const struct schema *schema);

/* One node's recent leaders. */
struct culprits;

struct culprits *culprits_new(void);
/* Takes NULL too. */
void culprits_free(struct culprits *culprits);
/* `spacing` is the time since the node's last sample, or NaN. */
void culprits_add(struct culprits *culprits, const struct leader_columns *columns,
                  const struct row *row, double time, double spacing);

/* A program, or with only a name a job or cgroup. What is not known is NULL. */
struct culprit {
    char *name, *pid, *owner, *user, *wait;
};

struct culprit_room {
    char texts[LEADER_PARTS][NUMBER_TEXT_BYTES];
};

/* Returns the process that these columns name. It borrows the texts of the row and the room. */
struct culprit culprit_in(const struct row *row, const struct column *const of[LEADER_PARTS],
                          struct culprit_room *room);

/* Returns the program that has led by more than `least` on average; else such a job or cgroup; else
 * NULL. The result is valid until the next sample. */
const struct culprit *culprits_leader(const struct culprits *culprits, enum leader_kind kind,
                                      double least);
/* Returns the newcomer that became busy just as a fault began, in the step from `start`, or NULL.
 */
const struct culprit *culprits_newcomer(const struct culprits *culprits, double least, double start,
                                        double step);

/* `from` may be NULL, which empties it. */
void culprit_copy(struct culprit *to, const struct culprit *from);
/* Adds "lmp, pid 4242, job 77, user ann". */
void culprit_describe(const struct culprit *culprit, struct buf *to);
