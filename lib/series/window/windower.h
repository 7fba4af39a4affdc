/* The stage that turns samples into windows. */
#pragma once

#include "frame/sink.h"
#include "series/window/column_map.h"

/* A length, as a count of samples or in seconds. */
struct extent {
    double amount;
    bool in_seconds;
};

struct window_options {
    struct extent length, step, max_gap, trim;
    double shortest_fault; /* in seconds, to which the default window is fitted; 0 for none */
    bool has_own_length, has_own_step;
    double period; /* 0 to find it from the data */
    struct column_map_options column_map;
};

/* Returns the test for the columns that --keep and --drop leave. */
struct column_test window_needs(const struct window_options *options);
struct sink *windower_new(const struct window_options *options, struct sink *next);
