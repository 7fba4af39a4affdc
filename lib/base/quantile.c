#include "base/quantile.h"

#include <math.h>

#include "base/mem.h"
#include "base/sort.h"

/* Up to this many values are selected among, and more are sorted, which has no bad case. */
enum { FEW_VALUES = 256 };

/* Quickselect with no branch on the values: each pass moves those below the pivot to the front of
 * one array, and those above it to the front of the other. */
static double select_rank(const double *values, size_t count, size_t rank)
{
    double arrays[2][FEW_VALUES];
    for (;;) {
        double pivot = values[count / 2];
        size_t below = 0, above = 0;
        for (size_t i = 0; i < count; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the last pass wrote it */
            double value = arrays[0][below] = arrays[1][above] = values[i];
            below += value < pivot;
            above += value > pivot;
        }
        if (rank >= below && rank < count - above)
            return pivot;
        values = arrays[rank >= below];
        size_t left = rank < below ? below : above;
        rank -= rank < below ? 0 : count - above;
        count = left;
    }
}

/* Returns the value of this rank, given that of the rank before. */
static double next_in_order(const double *values, size_t count, double before, size_t rank)
{
    double least = INFINITY;
    size_t above = 0;
    for (size_t i = 0; i < count; i++) {
        double candidate = values[i] > before ? values[i] : INFINITY;
        above += values[i] > before;
        least = candidate < least ? candidate : least;
    }
    return count - above > rank ? before : least;
}

/* The caller frees it. */
static double *sorted_copy(const double *values, size_t count)
{
    double *copy = mem_resize(NULL, count, 2 * sizeof *values);
    sort_doubles(memcpy(copy, values, count * sizeof *values), copy + count, count);
    return copy;
}

double order_statistic(const double *values, size_t count, size_t rank)
{
    if (rank >= count)
        return NAN;
    if (count <= FEW_VALUES)
        return select_rank(values, count, rank);
    double *sorted = sorted_copy(values, count), value = sorted[rank];
    free(sorted);
    return value;
}

double median(const double *values, size_t count, enum median_rule rule)
{
    if (count == 0 || rule != MEDIAN_MEAN)
        return order_statistic(values, count, (count - (rule == MEDIAN_LOW)) / 2);
    if (count <= FEW_VALUES) {
        double low = select_rank(values, count, (count - 1) / 2);
        return low / 2 + (count % 2 ? low : next_in_order(values, count, low, count / 2)) / 2;
    }
    double *sorted = sorted_copy(values, count), value = sorted_median(sorted, count, rule);
    free(sorted);
    return value;
}

double quantile_nearest(const double *values, size_t count, double share)
{
    return count ? order_statistic(values, count, (size_t)round(share * (double)(count - 1))) : NAN;
}

double sorted_median(const double *sorted, size_t count, enum median_rule rule)
{
    if (count == 0)
        return NAN;
    double low = sorted[(count - 1) / 2], high = sorted[count / 2];
    /* Halving first keeps the sum from overflowing. */
    return rule == MEDIAN_LOW ? low : rule == MEDIAN_HIGH ? high : low / 2 + high / 2;
}

double sorted_quantile(const double *sorted, size_t count, double share)
{
    if (count == 0)
        return NAN;
    double position = share * (double)(count - 1);
    size_t below = (size_t)position, above = min_size(below + 1, count - 1);
    return sorted[below] + (position - (double)below) * (sorted[above] - sorted[below]);
}
