/* Sorted samples, and what is read from them. */
#pragma once

#include "feature/kernel/lanes.h"

/* Sorts each lane ascending, in place. */
void sort_lanes(struct lanes *s, vec *x, size_t n) PER_ISA(sort_lanes);

INLINE vec median_of_sorted(const vec *sorted, size_t n)
{
    if (n == 0)
        return splat(NAN);
    return n % 2 ? sorted[n / 2] : (sorted[n / 2 - 1] + sorted[n / 2]) / 2;
}

/* Interpolates linearly, and rounds as NumPy does. */
INLINE vec quantile_of_sorted(const vec *sorted, size_t n, double share)
{
    double place = (double)(n - 1) * share;
    size_t at = (size_t)place;
    double part = place - (double)at;
    vec low = sorted[at], high = sorted[at + (at + 1 < n)];
    return part < 0.5 ? low + (high - low) * part : high - (high - low) * (1 - part);
}

struct sorted {
    vec *values;
};

const struct sorted *series_sorted(struct lanes *s) PER_ISA(series_sorted);
/* The first n/2 samples sorted, then the rest sorted. */
const struct sorted *series_sorted_halves(struct lanes *s) PER_ISA(series_sorted_halves);
const vec *series_median(struct lanes *s) PER_ISA(series_median);
