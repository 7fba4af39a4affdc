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

/* `starts` has the count of each digit. */
static void radix_pass(const double *from, double *to, size_t count, int shift, size_t *starts)
{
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
    /* Telemetry is mostly whole numbers or floats, whose low bits are all alike and need no pass.
     */
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= double_bits(values[i]) ^ double_bits(values[0]);
    int shifts[DIGITS], passes = 0;
    for (; varying; varying &= ~((uint64_t)(RADIX - 1) << shifts[passes++]))
        shifts[passes] = __builtin_ctzll(varying);
    size_t starts[DIGITS][RADIX];
    memset(starts, 0, (size_t)passes * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        for (int pass = 0; pass < passes; pass++)
            starts[pass][ordered_bits(values[i]) >> shifts[pass] & (RADIX - 1)]++;
    double *from = values, *to = spare;
    for (int pass = 0; pass < passes; pass++) {
        radix_pass(from, to, count, shifts[pass], starts[pass]);
        double *done = to;
        to = from;
        from = done;
    }
    if (from != values)
        memcpy(values, from, count * sizeof *values);
}
