/* Finds where a series changes its level, by least squares. */
#pragma once

#include <stddef.h>

/* `points` has `count` rows of `width` finite values. Neighbours are merged, the most alike first,
 * while that adds at most `penalty` to the sum of squared errors. Writes the first row of each part
 * to `starts`, which has room for `count`, and returns the number of parts. */
size_t find_change_points(const float *points, size_t count, size_t width, double penalty,
                          size_t *starts);
/* Returns the best place for one step in this direction, if it explains a quarter of the variance;
 * else NOT_FOUND. NaNs are passed over, and the values held between `low` and `high`. */
size_t find_step(const float *values, size_t first, size_t end, double direction, double low,
                 double high);
