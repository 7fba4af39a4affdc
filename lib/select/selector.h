/* The stage that keeps the best columns of its rows, or writes their ranking or statistics. */
#pragma once

#include "frame/sink.h"

struct select_options {
    size_t keep;
    bool only_varying;
    bool merges; /* the input is statistics, so there are no rows to write */
    enum { WRITES_ROWS, WRITES_RANKING, WRITES_STATISTICS } writes;
};

struct sink *selector_new(const struct select_options *options, struct sink *next,
                          struct error *err);
/* Keeps the columns that are best by the statistics in a file. */
struct sink *selector_from_statistics(const char *path, const struct select_options *options,
                                      struct sink *next, struct error *err);
