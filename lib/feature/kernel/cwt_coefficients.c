/* tsfresh's coefficients of the continuous wavelet transform, as PyWavelets computes them. */
#include "base/mem.h"
#include "feature/kernel/feature_table.h"

enum { HAT_POINTS = 1 << 12, HAT_WIDTH = 16, UNROLL = 4 };

/* Coefficient c is the sum of sample i times weights[c + centre - i]. Zeros pad both ends. */
struct filter {
    size_t length, centre;
    double weights[];
};

/* Builds the filter from the differences of the Mexican hat's integral, sampled at the scale. */
static void *make_filter(size_t n, double scale)
{
    (void)n;
    double *integral = NEW(double, HAT_POINTS), spacing = (double)HAT_WIDTH / (HAT_POINTS - 1),
           sum = 0;
    double step = (spacing - HAT_WIDTH / 2.0) + HAT_WIDTH / 2.0;
    for (size_t i = 0; i < HAT_POINTS; i++) {
        double x = (double)i * spacing - HAT_WIDTH / 2.0;
        sum += (1 - x * x) * exp(-x * x / 2) * 2 / (sqrt(3) * sqrt(sqrt(M_PI)));
        integral[i] = sum * step;
    }
    size_t taps = (size_t)ceil(scale * HAT_WIDTH + 1);
    while ((double)(taps - 1) / (scale * step) >= HAT_POINTS)
        taps--;
    struct filter *filter =
        mem_zeroed(1, sizeof *filter + (taps + 1 + 2 * UNROLL) * sizeof(double));
    filter->length = taps + 1 + 2 * UNROLL;
    filter->centre = taps / 2 + UNROLL;
    for (size_t i = 0; i < taps; i++) {
        double tap = sqrt(scale) * integral[(size_t)((double)(taps - 1 - i) / (scale * step))];
        filter->weights[UNROLL + i] -= tap;
        filter->weights[UNROLL + i + 1] += tap;
    }
    free(integral);
    return filter;
}

/* Computes UNROLL coefficients from `first` on, which share their loads. */
static void convolve(const struct lanes *s, const struct filter *filter, size_t first, vec *result)
{
    size_t peak = first + filter->centre, reach = filter->length - UNROLL;
    vec sums[UNROLL] = {0};
    for (size_t i = peak > reach ? peak - reach : 0, end = min_size(s->n, peak + 1); i < end; i++) {
#pragma GCC unroll 4
        for (size_t k = 0; k < UNROLL; k++)
            sums[k] += s->x[i] * filter->weights[peak - i + k];
    }
#pragma GCC unroll 4
    for (size_t k = 0; k < UNROLL; k++)
        result[k] = sums[k];
}

static void coefficients(struct lanes *s, const struct call *calls, size_t count, vec *out)
{
    const struct filter *filter = constants_for(s, make_filter, calls->arguments[1]);
    vec block[UNROLL] = {0};
    size_t first = SIZE_MAX;
    for (const struct call *call = calls; call < calls + count; call++) {
        size_t at = (size_t)call->arguments[0];
        if (at < s->n && at - at % UNROLL != first)
            convolve(s, filter, first = at - at % UNROLL, block);
        out[call->output] = at < s->n ? block[at % UNROLL] : splat(NAN);
    }
}

const struct calculator cwt_coefficient_features[] = {
    {"cwt_coefficients",
     "that coefficient of the Mexican hat wavelet transform at scale w",
     EFFICIENT,
     {INTEGER("coeff", 0), {"w", .min = 0.1, .max = 1e5}, {"widths", .any_text = true}},
     "coeff_{0..14}__w_{2,5,10,20}__widths_(2, 5, 10, 20)",
     JOINT(1, coefficients)},
    {0},
};
