/* The inner loops of training, built for each instruction set. All builds give the same bits. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

/* Copies a row, and widens each column's range to hold its value if that is finite. */
typedef void range_kernel(const double *row, size_t width, double *copy, double *lows,
                          double *highs);
range_kernel EVERY_BUILD(copy_with_range);
