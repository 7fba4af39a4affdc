/* Stressors: small, bounded workloads that put a known fault on the machine, for recordings. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { MAX_STRESS_WORKERS = 1024 };

struct stress_settings {
    double seconds;
    double rate;      /* a leak's units a second, or a worker's operations; 0 for the default */
    size_t limit;     /* the most units to take; 0 for the default */
    size_t workers;   /* threads, for the stressors that are not leaks */
    const char *path; /* a directory to write in, or the file to reread */
};

/* Runs the stressor of this name until its time is up or a stop is requested, and sets `amount` to
 * the units that it leaked or the operations that it made. Call it once, and exit soon after:
 * only that releases its memory, files and threads. */
MUST_CHECK int stressor_run(const char *name, const struct stress_settings *settings,
                            double *amount, struct error *err);
