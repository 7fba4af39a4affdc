/* The inner loops of training, built for each instruction set. All builds give the same bits. */
#pragma once

#include "base/isa.h"
#include "tree/bins.h"

/* Widens each column's range to hold the row's value, if that is finite. */
typedef void range_kernel(const union cell *row, size_t width, double *lows, double *highs);
range_kernel EVERY_BUILD(widen_ranges);

enum { SORT_LANES = 8 };

static inline size_t sorted_length(size_t count)
{
    size_t length = 1;
    while (length < count)
        length *= 2;
    return length;
}

/* Sorts up to SORT_LANES columns of the rows. Each gets `count`
 * places in `sorted`, of which its values other than NaN fill `present`. `spare` is aligned, and
 * holds sorted_length(count) * SORT_LANES values. */
typedef void sort_kernel(const union cell *const *rows, size_t count, const uint32_t *columns,
                         size_t column_count, double *spare, double *sorted, size_t *present);
sort_kernel EVERY_BUILD(sort_columns);

enum { ENCODE_COLUMNS = 24 };

/* At least one row, of at most ENCODE_COLUMNS columns. */
struct block {
    size_t first_row, end_row, first_column, end_column;
};

/* Gives the block's values their codes, by the columns' edges. */
typedef void encode_kernel(const struct matrix *matrix, const struct block *block,
                           struct binned *binned);
encode_kernel EVERY_BUILD(encode_block);

/* Asks for cells that will soon be read. They may run past the row's end. */
static inline __attribute__((always_inline)) void prefetch_cells(const union cell *cells,
                                                                 size_t count)
{
    const char *bytes = (const char *)cells;
#pragma GCC unroll 8
    for (size_t i = 0; i <= count * sizeof *cells; i += 64)
        __builtin_prefetch(bytes + i, 0, 2);
}
