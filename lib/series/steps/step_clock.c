#include "series/steps/step_clock.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "series/period.h"

static const double least_step = 5;

/* A sample that is early by up to a quarter of a period counts as on time. */
static double with_jitter(const struct step_clock *clock, double time)
{
    return time + fmin(clock->period, clock->step) / 4;
}

static double multiple_below(const struct step_clock *clock, double time)
{
    return floor(time / clock->step + 1e-3) * clock->step;
}

static void set_period(struct step_clock *clock, double period)
{
    clock->period = period;
    clock->step = clock->forced_step > 0 ? clock->forced_step : fmax(period, least_step);
}

void step_clock_start(struct step_clock *clock)
{
    set_period(clock, clock->period);
    clock->start = multiple_below(clock, with_jitter(clock, clock->times[0]));
    clock->end = clock->start + clock->step;
}

static bool is_near(double spacing, double period)
{
    return fabs(spacing - period) <= period / 4;
}

/* A step that began as a long one ends soon after the period is found to be shorter. */
static void shorten_open_step(struct step_clock *clock, double latest_time)
{
    clock->start = fmax(clock->start, multiple_below(clock, with_jitter(clock, latest_time)));
    clock->end = fmin(clock->end, multiple_below(clock, clock->start) + clock->step);
}

void step_clock_add(struct step_clock *clock, double time)
{
    double spacing = clock->count ? time - clock->times[(clock->count - 1) % CLOCK_TIMES] : NAN;
    clock->times[clock->count++ % CLOCK_TIMES] = time;
    bool is_settled = clock->count > CLOCK_TIMES;
    if (clock->count == 1 || (is_settled && is_near(spacing, clock->period)))
        return;
    double times[CLOCK_TIMES];
    memcpy(times, clock->times, sizeof times);
    double period = period_of(times, min_size(clock->count, CLOCK_TIMES)).seconds;
    if (!is_settled || !is_near(period, clock->period))
        set_period(clock, period);
    if (clock->count == 2)
        step_clock_start(clock);
    else if (clock->end - clock->start > 2 * clock->step)
        shorten_open_step(clock, time - spacing);
}

bool step_clock_is_past(const struct step_clock *clock, double time)
{
    return with_jitter(clock, time) >= clock->end;
}

bool step_clock_is_complete(const struct step_clock *clock, double time)
{
    bool knows_period = clock->count > 2 || clock->period <= longest_first_period;
    return knows_period && step_clock_is_past(clock, time + clock->period);
}

void step_clock_next(struct step_clock *clock)
{
    clock->start = clock->end;
    clock->end = multiple_below(clock, clock->start) + clock->step;
}

void step_clock_stretch(struct step_clock *clock, double time)
{
    clock->end = fmax(clock->end, multiple_below(clock, with_jitter(clock, time)));
}
