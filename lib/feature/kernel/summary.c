/* tsfresh's summary statistics. */
#include "feature/kernel/families.h"
#include "feature/kernel/moments.h"
#include "feature/kernel/order.h"

KERNEL(sum_values) { return sum_of(s->x, s->n); }
KERNEL(median) { return *series_median(s); }
KERNEL(mean) { return *series_mean(s); }
KERNEL(length) { return splat((double)s->n); }
KERNEL(standard_deviation) { return series_spread(s)->deviation; }
KERNEL(variance) { return series_spread(s)->variance; }
KERNEL(root_mean_square) { return root(sum_of_products(s->x, s->x, s->n) / (double)s->n); }
KERNEL(maximum) { return series_extremes(s)->max; }
KERNEL(minimum) { return series_extremes(s)->min; }

KERNEL(absolute_maximum)
{
    return greatest(magnitude(series_extremes(s)->min), magnitude(series_extremes(s)->max));
}

const struct calculator summary_features[] = {
    {"sum_values", "sum of the samples", SET_MINIMAL, SINGLE(sum_values)},
    {"median", "middle sample, or the mean of the middle two", SET_MINIMAL, SINGLE(median)},
    {"mean", "mean of the samples", SET_MINIMAL, SINGLE(mean)},
    {"length", "number of samples", SET_MINIMAL, SINGLE(length), .ignores_values = true},
    {"standard_deviation", "standard deviation, with divisor n", SET_MINIMAL,
     SINGLE(standard_deviation)},
    {"variance", "variance, with divisor n", SET_MINIMAL, SINGLE(variance)},
    {"root_mean_square", "square root of the mean square", SET_MINIMAL, SINGLE(root_mean_square)},
    {"maximum", "largest sample", SET_MINIMAL, SINGLE(maximum)},
    {"absolute_maximum", "largest magnitude of a sample", SET_MINIMAL, SINGLE(absolute_maximum)},
    {"minimum", "smallest sample", SET_MINIMAL, SINGLE(minimum)},
    {0},
};
