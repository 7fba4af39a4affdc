/* How a baseline grows: its metrics, their scales, and its sample of past steps. */
#pragma once

#include "detect/baseline/baseline.h"

void baseline_widen(struct baseline *baseline, size_t width);
/* Starts a metric afresh, with this as all its past values. NaN means none. */
void baseline_reset_metric(struct baseline *baseline, size_t metric, float value);
/* Leaves the metric as a new one is, which counts from the next refit on. */
void baseline_forget_metric(struct baseline *baseline, size_t metric);
void baseline_free(struct baseline *baseline);

static inline bool baseline_refit_is_due(const struct baseline *baseline)
{
    return baseline->steps >= baseline->next_refit;
}

/* Fits the metrics' scales to the references, if that is due. */
void baseline_refit(struct baseline *baseline, const struct observation *step);
/* Takes a step that has been judged. */
void baseline_learn(struct baseline *baseline, const struct observation *step, double accept_after);
/* Makes the references from an episode count from now on, or never. */
void baseline_release_held(struct baseline *baseline, bool is_accepted);
