#include <math.h>

#include "tree/kernel/kernels.h"

void THIS_BUILD(copy_with_range)(const double *row, size_t width, double *copy, double *lows,
                                 double *highs)
{
#pragma omp simd
    for (size_t i = 0; i < width; i++) {
        double value = copy[i] = row[i], low = lows[i], high = highs[i];
        value = fabs(value) < INFINITY ? value : NAN;
        lows[i] = value < low ? value : low;
        highs[i] = value > high ? value : high;
    }
}
