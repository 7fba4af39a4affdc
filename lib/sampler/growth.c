#include "sampler/growth.h"

#include <math.h>

static const double span_seconds = 7, checkpoint_seconds = 2.5;

void growth_clock_advance(struct growth_clock *clock, double now)
{
    if (clock->takes_checkpoint)
        clock->times[clock->taken++ % CHECKPOINTS] = clock->now;
    clock->now = now;
    clock->takes_checkpoint =
        clock->taken == 0 ||
        now - clock->times[(clock->taken - 1) % CHECKPOINTS] >= checkpoint_seconds;
    clock->span_count = 0;
    for (size_t back = 1;
         back <= clock->taken && back <= CHECKPOINTS && clock->span_count < GROWTH_SPANS; back++) {
        size_t slot = (clock->taken - back) % CHECKPOINTS;
        if (now - clock->times[slot] >= span_seconds * (double)(clock->span_count + 1))
            clock->starts[clock->span_count++] = slot;
    }
}

double sustained_growth(struct level_history *history, const struct growth_clock *clock,
                        double level)
{
    double growth = clock->span_count == GROWTH_SPANS ? INFINITY : 0;
    double end = clock->now, end_level = level;
    for (size_t i = 0; i < clock->span_count && growth > 0; i++) {
        double start = clock->times[clock->starts[i]], start_level = history->at[clock->starts[i]];
        growth =
            end_level > start_level ? fmin(growth, (end_level - start_level) / (end - start)) : 0;
        end = start;
        end_level = start_level;
    }
    if (clock->takes_checkpoint)
        history->at[clock->taken % CHECKPOINTS] = level;
    return growth;
}
