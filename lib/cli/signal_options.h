/* The options that tssignal, tscheck, tsdetect and tspeers share. */
#pragma once

#include "cli/cli.h"
#include "series/conversion/signal_options.h"

struct signal_arguments {
    size_t cores;
    const char *memory, *period;
};

#define STEP_OPTION(text)                                                                          \
    TEXT('s', "step", "SECONDS", &(text), "between rows (default: the period, or at least 5)")
#define PERIOD_OPTION(text)                                                                        \
    TEXT(0, "period", "SECONDS", &(text), "between rows that have no time (default 1)")
#define SIGNAL_OPTIONS(given)                                                                      \
    COUNT(0, "cores", &(given).cores, 1, 1e6, "the node's CPUs, if the log does not tell"),        \
        TEXT(0, "memory", "SIZE", &(given).memory, "its memory, such as 256G, likewise"),          \
        PERIOD_OPTION((given).period)

MUST_CHECK int signal_options_parse(const struct signal_arguments *given,
                                    struct signal_options *options, struct error *err);
/* Reads the value of --`option` as a time of a millisecond or more. NULL gives 0. */
MUST_CHECK int parse_period_option(const char *option, const char *text, double *seconds,
                                   struct error *err);
