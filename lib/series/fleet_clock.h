/* Measures how long a node has been quiet without comparing two nodes' clocks, which may be far
 * apart: it is the time that has passed meanwhile on the others' own. */
#pragma once

#include <math.h>
#include <stdint.h>

/* Zeroed at the start. */
struct fleet_clock {
    double elapsed;
    uint64_t ticks;
};

/* One node's part in it. Zeroed at the start. */
struct clock_link {
    double time, spacing; /* of its latest sample, and before that */
    double position;      /* the time that has passed by its own samples */
    double seen_at;       /* the fleet's at its latest sample */
    uint64_t tick;
    unsigned company; /* how many of its samples in a row had another node's between them */
    bool has_had_company;
};

static inline void fleet_clock_tick(struct fleet_clock *fleet, struct clock_link *link, double time)
{
    double step = link->tick ? time - link->time : NAN;
    if (step == 0)
        return;
    /* A gap, or a clock that is set, is no time that the others have lived through. */
    if (step > 0 && step <= 3 * link->spacing)
        link->position = fmax(link->position + step, fleet->elapsed - 10 * step);
    else
        link->position = fleet->elapsed;
    link->spacing = step > 0 ? step : link->spacing;
    link->company =
        link->tick && fleet->ticks > link->tick ? link->company + (link->company < 8) : 0;
    link->has_had_company |= link->company >= 3;
    link->seen_at = fleet->elapsed = fmax(fleet->elapsed, link->position);
    link->tick = ++fleet->ticks;
    link->time = time;
}

/* Returns the present time by the node's clock. If its samples did not come among the others', as
 * in one file after another, all there is to go by is `now`, the time of the latest sample. `link`
 * may be NULL. */
static inline double fleet_clock_now(const struct fleet_clock *fleet, const struct clock_link *link,
                                     double now)
{
    return link && link->company >= 3 ? link->time + (fleet->elapsed - link->seen_at) : now;
}
