/* The inner loops of training, built for each instruction set. All builds give the same bits. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

/* Copies a row, and widens each column's range to hold its value if that is finite. */
typedef void range_kernel(const double *row, size_t width, double *copy, double *lows,
                          double *highs);
range_kernel EVERY_BUILD(copy_with_range);

enum { SORT_LANES = 8 };

static inline size_t sorted_length(size_t count)
{
    size_t length = 1;
    while (length < count)
        length *= 2;
    return length;
}

/* Sorts up to SORT_LANES neighbouring columns of the chosen rows. Each gets `count` places in
 * `sorted`, of which its values other than NaN fill `present`. `spare` is aligned, and holds
 * sorted_length(count) * SORT_LANES values. */
typedef void sort_kernel(const double *values, const uint32_t *rows, size_t count, size_t width,
                         size_t columns, double *spare, double *sorted, size_t *present);
sort_kernel EVERY_BUILD(sort_columns);
