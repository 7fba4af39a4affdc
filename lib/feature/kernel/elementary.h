/* Elementary functions, lane by lane. */
#pragma once

#include "base/vec.h"

/* For a function of the C library that is needed only a few times a series. */
INLINE vec each_lane(double (*function)(double), vec x)
{
    for (unsigned lane = 0; lane < LANES; lane++)
        LANE(x, lane) = function(LANE(x, lane));
    return x;
}

/* The nearest whole number, of a value below 2^51 in size. */
INLINE vec nearest_whole(vec x) { return (x + 0x1.8p52) - 0x1.8p52; }

/* A whole number from 0 up to 2^32 as an integer. */
INLINE bits as_integer(vec whole) { return bits_of(whole + 0x1p52) & UINT32_MAX; }

/* The angle of the point (x, y) in degrees, above -180 and up to 180. That of (0, 0) is 0. */
INLINE vec angle_of(vec x, vec y)
{
    enum { TERMS = 16 };
    vec across = magnitude(x), up = magnitude(y), zero = {0};
    vec small = least(across, up), large = greatest(across, up);
    /* Measured from the nearest multiple of 45 degrees, the series converges fast. */
    mask diagonal = above(small, large * 0.4142135623730950);
    vec tangent = pick(diagonal, small - large, small) / pick(diagonal, small + large, large);
    vec square = tangent * tangent, fourth = square * square, even = {0}, odd = {0};
#pragma GCC unroll 8
    for (int k = TERMS - 2; k >= 0; k -= 2) {
        even = even * fourth + 1.0 / (2 * k + 1);
        odd = odd * fourth + 1.0 / (2 * k + 3);
    }
    vec angle = (even - odd * square) * tangent * (180 / M_PI) + only(diagonal, splat(45));
    angle = pick(above(up, across), 90 - angle, angle);
    angle = pick(below(x, zero), 180 - angle, angle);
    return only(unequal(across + up, zero), pick(below(y, zero), -angle, angle));
}

/* A sum of the logarithms of values from 1e-7 to 1, which takes few logarithms. */
struct log_sum {
    vec sum, product;
    unsigned factors;
};

INLINE struct log_sum log_sum_start(void) { return (struct log_sum){splat(0), splat(1), 0}; }

INLINE vec log_sum_total(const struct log_sum *logs)
{
    return logs->sum + each_lane(log, logs->product);
}

/* `most` factors must not underflow. */
INLINE void log_sum_add(struct log_sum *logs, vec value, unsigned most)
{
    if (logs->factors == most)
        *logs = (struct log_sum){log_sum_total(logs), splat(1), 0};
    logs->product *= value;
    logs->factors++;
}

/* How many shares of at least 1/n can be multiplied. */
INLINE unsigned safe_factors(size_t n) { return 1000 / (64 - (unsigned)__builtin_clzll(n | 1)); }
