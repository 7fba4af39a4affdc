/* The input of a tool that takes samples. */
#pragma once

#include "cli/cli.h"
#include "series/input/log_set.h"

/* Gives the samples of the job's files to a sink, and does not finish it. Leave `reading` out of
 * the options. */
MUST_CHECK int job_read_samples(struct job *job, struct log_options options, struct sink *sink,
                                struct error *err);
/* Does the same for a stage, which it finishes and frees. A stage that is NULL has failed. */
MUST_CHECK int job_pump_samples(struct job *job, struct log_options options, struct sink *stage,
                                struct error *err);
