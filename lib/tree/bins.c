#include "tree/bins.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/parallel.h"
#include "base/rng.h"
#include "tree/kernel/kernels.h"

enum { LEAST_SAMPLE = 1024, MOST_SAMPLE = 8192, ROWS_A_SAMPLED_ONE = 4 };
enum { BAND_BYTES = 32 << 20, ABREAST = SORT_LANES };

struct workspace {
    double *spare, *sorted;
    uint32_t *starts;
};

struct binning {
    struct binned *binned;
    const double *values; /* in which `sample` numbers the rows */
    uint32_t *sample;
    size_t sample_count;
    size_t first_row, end_row; /* of the band that is being encoded */
    const struct matrix *matrix;
    struct workspace *workspaces;
};

/* At least `low` and below `high`, even where they are infinite or neighbours. */
static double edge_between(double low, double high)
{
    double middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}

/* A run of equal values that would fill a bin gets one to itself. */
static inline uint32_t distance_to_run(const uint32_t *starts, size_t run, uint32_t heavy)
{
    uint32_t before = starts[run] - starts[run - 1], own = starts[run + 1] - starts[run];
    return (before > own ? before : own) >= heavy ? heavy : before;
}

/* Keeps those of the runs' starts, from the second on, that share the rest about evenly among the
 * bins. Returns how many bins that makes. */
static size_t thin_out(uint32_t *starts, size_t runs, uint32_t *distances)
{
    uint32_t heavy = 2 * starts[runs] / (MISSING_BIN - 1) + 1, total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t run = 1; run < runs; run++)
        total += distances[run] = distance_to_run(starts, run, heavy);
    uint64_t pace = ((uint64_t)(MISSING_BIN - 1) << 32) / total + 1, place = 0;
    size_t bins = 1;
    for (size_t run = 1; run < runs; run++) {
        uint64_t next = place + distances[run] * pace;
        starts[bins] = starts[run];
        bins += next >> 32 != place >> 32;
        place = next;
    }
    return bins;
}

/* `starts` has room for twice `count`, and two more. */
static void choose_edges(struct column_bins *bins, const double *sorted, size_t count,
                         uint32_t *starts)
{
    size_t runs = 1;
    starts[0] = 0;
    for (size_t i = 1; i < count; i++) {
        starts[runs] = (uint32_t)i;
        runs += sorted[i] > sorted[i - 1];
    }
    starts[runs] = (uint32_t)count;
    if (runs > MISSING_BIN)
        runs = thin_out(starts, runs, starts + count + 1);
    bins->edge_count = (unsigned)runs - 1;
    for (size_t i = 1; i < runs; i++)
        bins->edges[i - 1] = edge_between(sorted[starts[i] - 1], sorted[starts[i]]);
    for (size_t i = bins->edge_count; i < MISSING_BIN; i++)
        bins->edges[i] = INFINITY;
}

static void find_edges(struct binning *binning, size_t block, unsigned worker)
{
    struct workspace *space = &binning->workspaces[worker];
    size_t rows = binning->sample_count, width = binning->binned->width, first = block * SORT_LANES,
           count = min_size(SORT_LANES, width - first), present[SORT_LANES];
    if (!space->spare)
        *space = (struct workspace){mem_aligned(sorted_length(rows) * SORT_LANES, sizeof(double)),
                                    mem_aligned(rows * SORT_LANES, sizeof(double)),
                                    NEW(uint32_t, 2 * rows + 2)};
    BEST_BUILD(sort_columns)
    (binning->values + first, binning->sample, rows, width, count, space->spare, space->sorted,
     present);
    for (size_t i = 0; i < count; i++)
        choose_edges(&binning->binned->columns[first + i], space->sorted + i * rows, present[i],
                     space->starts);
}

/* Binary searches, of several columns abreast so that none waits for another's loads. */
static inline __attribute__((always_inline)) void encode_rows(const struct binning *binning,
                                                              size_t first, size_t count)
{
    struct column_bins *columns = binning->binned->columns + first;
    size_t rows = binning->binned->rows, width = binning->binned->width, end = binning->end_row;
    uint8_t *codes = binning->binned->codes + first * rows;
    const double *all = binning->matrix->values + first;
    for (size_t row = binning->first_row; row < end; row++) {
        const double *values = all + row * width;
        __builtin_prefetch(all + min_size(row + 8, end - 1) * width + count - 1);
        size_t bins[ABREAST] = {0};
#pragma GCC unroll 8
        for (size_t half = BIN_COUNT / 2; half > 0; half /= 2)
#pragma GCC unroll 8
            for (size_t i = 0; i < count; i++)
                bins[i] += half * isgreater(values[i], columns[i].edges[bins[i] + half - 1]);
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            codes[i * rows + row] = (uint8_t)(isnan(values[i]) ? MISSING_BIN : bins[i]);
    }
    for (size_t i = 0; i < count; i++)
        columns[i].has_missing |= memchr(codes + i * rows + binning->first_row, MISSING_BIN,
                                         end - binning->first_row) != NULL;
}

static void bin_block(void *context, size_t block, unsigned worker)
{
    struct binning *binning = context;
    if (binning->first_row == 0)
        find_edges(binning, block, worker);
    size_t first = block * ABREAST, width = binning->binned->width;
    if (first + ABREAST <= width)
        encode_rows(binning, first, ABREAST);
    else
        for (; first < width; first++)
            encode_rows(binning, first, 1);
}

/* Turns each class's size into its quota: the same for all, but for those that have fewer rows. */
static void share_out(size_t *sizes, size_t class_count, size_t places)
{
    size_t low = 0, high = places;
    while (low < high) {
        size_t quota = (low + high + 1) / 2, taken = 0;
        for (size_t i = 0; i < class_count; i++)
            taken += min_size(sizes[i], quota);
        if (taken <= places)
            low = quota;
        else
            high = quota - 1;
    }
    for (size_t i = 0; i < class_count; i++)
        sizes[i] = min_size(sizes[i], low);
}

static void draw_sample(struct binning *binning, const uint16_t *classes, size_t class_count)
{
    size_t rows = binning->binned->rows, places = LEAST_SAMPLE;
    while (places < MOST_SAMPLE && 2 * places * ROWS_A_SAMPLED_ONE <= rows)
        places *= 2;
    size_t *left = NEW(size_t, class_count), *wanted = NEW(size_t, class_count);
    for (size_t row = 0; row < rows; row++)
        wanted[classes[row]] = ++left[classes[row]];
    share_out(wanted, class_count, places);
    binning->sample = NEW(uint32_t, places);
    struct rng rng = rng_for(0, 0);
    for (size_t row = 0; row < rows; row++) {
        if (rng_below(&rng, (uint32_t)left[classes[row]]--) < wanted[classes[row]]) {
            wanted[classes[row]]--;
            binning->sample[binning->sample_count++] = (uint32_t)row;
        }
    }
    free(left);
    free(wanted);
}

/* Reading the sample where it lies would bring much of a file into memory. */
static double *copy_sample(struct binning *binning)
{
    const struct matrix *matrix = binning->matrix;
    double *copy = mem_resize(NULL, binning->sample_count * matrix->width, sizeof *copy);
    for (size_t i = 0; i < binning->sample_count; i++) {
        memcpy(copy + i * matrix->width, matrix->values + binning->sample[i] * matrix->width,
               matrix->width * sizeof *copy);
        matrix_release(matrix, binning->sample[i], 1);
        binning->sample[i] = (uint32_t)i;
    }
    binning->values = copy;
    return copy;
}

void binned_make(struct binned *binned, const struct matrix *matrix, const uint16_t *classes,
                 size_t class_count, unsigned threads)
{
    size_t rows = matrix->rows, width = matrix->width;
    *binned =
        (struct binned){rows, width, NEW(struct column_bins, width), mem_resize(NULL, rows, width)};
    prefer_huge_pages(binned->codes, rows * width);
    struct binning binning = {binned, matrix->values, .matrix = matrix,
                              .workspaces = NEW(struct workspace, threads)};
    draw_sample(&binning, classes, class_count);
    double *copy = matrix->fd < 0 ? NULL : copy_sample(&binning);
    size_t band_rows = max_size(1, BAND_BYTES / sizeof(double) / width);
    for (; binning.first_row < rows; binning.first_row = binning.end_row) {
        binning.end_row = min_size(binning.first_row + band_rows, rows);
        parallel_for(threads, (width + ABREAST - 1) / ABREAST, bin_block, &binning);
        matrix_release(matrix, binning.first_row, binning.end_row - binning.first_row);
    }
    for (unsigned i = 0; i < threads; i++) {
        free(binning.workspaces[i].spare);
        free(binning.workspaces[i].sorted);
        free(binning.workspaces[i].starts);
    }
    free(binning.workspaces);
    free(binning.sample);
    free(copy);
}

void binned_free(struct binned *binned)
{
    free(binned->columns);
    free(binned->codes);
    *binned = (struct binned){0};
}

struct sheaf sheaf_of(const struct binned *binned, const uint32_t *columns, size_t count)
{
    struct sheaf sheaf = {0};
    for (size_t lane = 0; lane < SHEAF; lane++) {
        uint32_t column = columns[lane < count ? lane : 0];
        const struct column_bins *bins = &binned->columns[column];
        sheaf.codes[lane] = binned_column(binned, column);
        sheaf.bin_count = (unsigned)max_size(sheaf.bin_count, bins->edge_count + 1);
        sheaf.has_missing |= bins->has_missing;
    }
    return sheaf;
}
