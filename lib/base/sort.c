#include "base/sort.h"

#include <stdint.h>
#include <string.h>

#include "base/mem.h"

enum { DIGITS = 8, RADIX = 256, INSERTION_LIMIT = 32 };

int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return ORDER(x, y);
}

/* Returns an integer that sorts in the same order as the value. */
static inline uint64_t ordered_bits(double value)
{
    uint64_t bits = double_bits(value);
    return bits ^ (-(bits >> 63) | UINT64_C(1) << 63);
}

static void insertion_sort(double *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        double value = values[i];
        size_t at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

static void radix_pass(const double *from, double *to, size_t count, int shift)
{
    size_t starts[RADIX] = {0};
    for (size_t i = 0; i < count; i++)
        starts[ordered_bits(from[i]) >> shift & (RADIX - 1)]++;
    for (size_t digit = 0, total = 0; digit < RADIX; digit++) {
        size_t size = starts[digit];
        starts[digit] = total;
        total += size;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[ordered_bits(from[i]) >> shift & (RADIX - 1)]++] = from[i];
}

void sort_doubles(double *values, double *spare, size_t count)
{
    if (count <= INSERTION_LIMIT) {
        insertion_sort(values, count);
        return;
    }
    /* Telemetry is mostly whole numbers, whose low bytes are all alike and need no pass. */
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= ordered_bits(values[i]) ^ ordered_bits(values[0]);
    double *from = values, *to = spare;
    for (int shift = 0; shift < DIGITS * 8; shift += 8) {
        if (!(varying >> shift & (RADIX - 1)))
            continue;
        radix_pass(from, to, count, shift);
        double *done = to;
        to = from;
        from = done;
    }
    if (from != values)
        memcpy(values, from, count * sizeof *values);
}
