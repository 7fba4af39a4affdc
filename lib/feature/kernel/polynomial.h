/* Polynomials of a low degree, with their coefficients from the constant up. */
#pragma once

#include "feature/kernel/lanes.h"

enum { MAX_DEGREE = 12 };

/* Least squares as NumPy's polyfit has it: with the powers scaled to one length, the shortest
 * solution, less the directions that are lost in rounding. A point of weight 0 is left out; the
 * others have weight 1. */
void polynomial_fit(struct lanes *s, const vec *x, const vec *y, const vec *weights, size_t count,
                    size_t degree, vec *coefficients) PER_ISA(polynomial_fit);

/* The greatest real part of any root; NaN if the highest coefficient is 0. */
vec polynomial_rightmost_root(const vec *coefficients, size_t degree)
    PER_ISA(polynomial_rightmost_root);
