/* Small operations on sizes and numbers. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Gives -1, 0 or 1, as a comparison for qsort does. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline uint64_t double_bits(double value)
{
    uint64_t result;
    memcpy(&result, &value, sizeof result);
    return result;
}

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}
