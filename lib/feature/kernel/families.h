/* The table of features, in one part for each file of kernels. */
#pragma once

#include "feature/kernel/lanes.h"

#define FAMILY(name) extern const struct calculator name[] PER_ISA(name)
#define MVTS(name, function, summary)                                                              \
    {                                                                                              \
        "mvts_" name, summary, SET_MVTS, SINGLE(function)                                          \
    }

FAMILY(mvts_moment_features);
FAMILY(mvts_course_features);
FAMILY(summary_features);
