/* Sets the drains that the checks would have asked for beside the site's own. */
#pragma once

#include "forensics/drains/site_drains.h"

/* A fault that ended longer than this before a drain did not lead to it. */
#define DRAIN_HORIZON 86400.0

enum replay_outcome { FORESEEN, LATE, WARNED, MISSED, ADDED, UNJUDGED, REPLAY_OUTCOMES };

struct replayed_drain {
    enum replay_outcome outcome;
    size_t node;
    struct span span;              /* the site's, or for one that is added, ours */
    const char *reason;            /* the site's */
    const struct detection *fault; /* NULL for one that is missed */
    double lead;                   /* seconds by which the fault was told before the drain */
    double seconds;                /* of the node's time that are at stake */
};

/* Zeroed means empty. */
struct replay {
    struct replayed_drain *items; /* by outcome and time */
    size_t count, capacity;
    double repair_seconds; /* that an added drain is taken to last, if it needs a repair */
};

struct replay replay_drains(const struct investigation *investigation,
                            const struct site_drains *drains);
/* Returns when the watch would have told of it. */
double time_raised(const struct detection *detection);

void add_replay_text(struct buf *to, const struct replay *replay,
                     const struct investigation *investigation, const struct site_drains *drains);
MUST_CHECK int replay_write_rows(const struct replay *replay,
                                 const struct investigation *investigation, struct sink *out,
                                 struct error *err);
