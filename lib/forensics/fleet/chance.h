/* How likely a count of independent events is. */
#pragma once

#include <math.h>
#include <stddef.h>

/* Returns the chance of `count` or more, where `mean` are expected: a close upper bound on the tail
 * of Poisson's distribution. */
static inline double chance_of_at_least(size_t count, double mean)
{
    double k = (double)count;
    return k <= mean ? 1 : exp(k * log(mean) - mean - lgamma(k + 1)) / (1 - mean / (k + 1));
}
