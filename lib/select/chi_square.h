/* Chi-square between min-max scaled columns and the classes, as scikit-learn computes it, from sums
 * that are taken in one pass. */
#pragma once

#include <stddef.h>

struct chi_square;

struct chi_square *chi_square_new(size_t width);
void chi_square_free(struct chi_square *sums);

/* Classes are numbered from 0 as they come. A value that is not finite counts as its column's mean.
 */
void chi_square_add(struct chi_square *sums, size_t class_id, const double *values);

struct ranked {
    size_t column;
    double score;
    int varies;
};

/* The columns, best first. Constant ones score 0 and come last. The caller frees it. */
struct ranked *chi_square_rank(const struct chi_square *sums);
