/* The stage that says whether each step of a node is usual for it. */
#pragma once

#include "detect/baseline/watcher.h"
#include "series/steps/stepper.h"
#include "stream/writer.h"

struct detect_options {
    struct step_options steps;
    struct watching watching;
    const char *state;      /* the file that keeps the baselines, or NULL */
    bool saves_at_end_only; /* the output is a file, which keeps no row before then */
};

/* Returns NULL if the state file exists and cannot be read. The options must outlive the stage.
 * With a state file, `out` is the writer of `next`, and is flushed before each save. */
struct sink *detect_stage_new(const struct detect_options *options, struct sink *next,
                              struct writer *out, struct error *err);
