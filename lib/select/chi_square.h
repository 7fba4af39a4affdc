/* Chi-square between min-max scaled columns and the classes, as scikit-learn computes it, from sums
 * that are taken in one pass. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct chi_square;

struct chi_square *chi_square_new(size_t width);
void chi_square_free(struct chi_square *sums);

/* Classes are numbered from 0 as they come. A value that is not finite counts as its column's mean.
 */
void chi_square_add(struct chi_square *sums, size_t class_id, const double *values);

/* The sums are kept between runs as named statistics, each with a value for every column. The list
 * ends with a NULL name. */
struct statistic {
    const char *name;
    bool by_class;
};

extern const struct statistic chi_square_statistics[];

/* `which` is a place in that list. */
void chi_square_export(const struct chi_square *sums, size_t which, size_t class_id,
                       double *values);
/* Adds a statistic of other rows. Each shard's must come in the order of the list. */
void chi_square_merge(struct chi_square *sums, size_t which, size_t class_id, const double *values);

struct ranked {
    size_t column;
    double score;
    int varies;
    bool has_holes; /* it is finite in some rows, and not in others */
};

/* The columns, best first. Constant ones score 0 and come last. The caller frees it. */
struct ranked *chi_square_rank(const struct chi_square *sums);
