/* Finds the time between samples. */
#pragma once

#include <stddef.h>

/* The median of the steps between these times, which may be out of order; it sorts them. The result
 * is the roundest number that their jitter allows, or 0 if they make no step. */
double period_of(double *times, size_t count);
