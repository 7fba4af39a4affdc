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

struct sorted {
    vec *values;
};

/* The first n/2 samples sorted, then the rest sorted. */
const struct sorted *series_sorted_halves(struct lanes *s) PER_ISA(series_sorted_halves);
const vec *series_median(struct lanes *s) PER_ISA(series_median);
