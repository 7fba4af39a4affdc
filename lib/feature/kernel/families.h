/* The table of features, in one part for each file of kernels. */
#pragma once

#include "feature/kernel/lanes.h"

#define FAMILY(name) extern const struct calculator name[] PER_ISA(name)
/* Each of tsfresh's sets holds the one before. */
enum { EFFICIENT = SET_EFFICIENT | SET_COMPREHENSIVE, MINIMAL = SET_MINIMAL | EFFICIENT };

// clang-format off
#define REAL(name) {name, .least = -INFINITY, .most = INFINITY}
#define SHARE(name) {name, .least = 0, .most = 1}
#define WHOLE_UP_TO(name, low, high) {name, .least = (low), .most = (high), .whole = true}
#define WHOLE(name, low) WHOLE_UP_TO(name, low, 1e9)
#define ONE_OF(name, words) {name, .choices = (words)}
// clang-format on

#define MVTS(name, function, summary)                                                              \
    {                                                                                              \
        "mvts_" name, summary, SET_MVTS, SINGLE(function)                                          \
    }

FAMILY(mvts_moment_features);
FAMILY(mvts_course_features);
FAMILY(summary_features);
FAMILY(count_features);
FAMILY(change_features);
FAMILY(correlation_features);
FAMILY(trend_features);
FAMILY(spectrum_features);
FAMILY(wavelet_features);
FAMILY(ridge_features);
FAMILY(symbol_features);
FAMILY(autoregression_features);
FAMILY(langevin_features);
FAMILY(template_features);
FAMILY(robust_features);
