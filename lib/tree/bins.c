#include "tree/bins.h"

#include <math.h>

#include "base/mem.h"
#include "base/parallel.h"
#include "base/sort.h"

enum { COLUMNS_AT_ONCE = 8 }; /* a cache line of a row */

struct binning {
    struct binned *binned;
    const double *values;
};

/* At least `low` and below `high`, even where they are infinite or neighbours. */
static double edge_between(double low, double high)
{
    double middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}

/* Shares the rows evenly among the bins that are left, and never parts equal values. */
static void choose_edges(struct column_bins *bins, const double *sorted, size_t count)
{
    size_t distinct = count > 0, bin_start = 0;
    for (size_t i = 1; i < count; i++)
        distinct += sorted[i] != sorted[i - 1];
    bins->edge_count = 0;
    for (size_t i = 1; i < count && bins->edge_count + 1 < MISSING_BIN; i++) {
        if (sorted[i] == sorted[i - 1])
            continue;
        size_t bins_left = MISSING_BIN - bins->edge_count, share = (count - bin_start) / bins_left;
        bool next_fills_a_bin = i + share < count && sorted[i + share] == sorted[i];
        if (distinct-- <= bins_left || i - bin_start >= share || next_fills_a_bin) {
            bins->edges[bins->edge_count++] = edge_between(sorted[i - 1], sorted[i]);
            bin_start = i;
        }
    }
    for (size_t i = bins->edge_count; i < MISSING_BIN; i++)
        bins->edges[i] = INFINITY;
}

static void encode(const struct column_bins *bins, const double *values, size_t count,
                   uint8_t *codes)
{
    for (size_t i = 0; i < count; i++) {
        unsigned bin = 0;
#pragma GCC unroll 8
        for (unsigned half = BIN_COUNT / 2; half > 0; half /= 2)
            bin += (unsigned)(bins->edges[bin + half - 1] < values[i]) * half;
        codes[i] = (uint8_t)(isnan(values[i]) ? MISSING_BIN : bin);
    }
}

static void bin_columns(void *context, size_t block, unsigned worker)
{
    (void)worker;
    const struct binning *binning = context;
    struct binned *binned = binning->binned;
    size_t rows = binned->rows, first = block * COLUMNS_AT_ONCE,
           count = min_size(COLUMNS_AT_ONCE, binned->width - first);
    double *columns = mem_resize(NULL, (count + 2) * rows, sizeof *columns),
           *sorted = columns + count * rows;
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < count; i++)
            columns[i * rows + row] = binning->values[row * binned->width + first + i];
    for (size_t i = 0; i < count; i++) {
        const double *column = columns + i * rows;
        size_t present = 0;
        for (size_t row = 0; row < rows; row++) {
            sorted[present] = column[row];
            present += !isnan(column[row]);
        }
        binned->columns[first + i].has_missing = present < rows;
        sort_doubles(sorted, sorted + rows, present);
        choose_edges(&binned->columns[first + i], sorted, present);
        encode(&binned->columns[first + i], column, rows, binned->codes + (first + i) * rows);
    }
    free(columns);
}

void binned_make(struct binned *binned, const struct matrix *matrix, unsigned threads)
{
    size_t rows = matrix->rows, width = matrix->width;
    *binned =
        (struct binned){rows, width, NEW(struct column_bins, width), mem_resize(NULL, rows, width)};
    struct binning binning = {binned, matrix->values};
    parallel_for(threads, (width + COLUMNS_AT_ONCE - 1) / COLUMNS_AT_ONCE, bin_columns, &binning);
}

void binned_free(struct binned *binned)
{
    free(binned->columns);
    free(binned->codes);
    *binned = (struct binned){0};
}
