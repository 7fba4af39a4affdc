/* The input of a tool that takes samples. */
#pragma once

#include "cli/cli.h"
#include "series/input/log_set.h"

/* The two halves of job_read_samples, for a tool that looks at the files between. Free the set
 * either way. */
MUST_CHECK int job_open_logs(struct job *job, struct log_options options, struct log_set *logs,
                             struct error *err);
MUST_CHECK int job_read_logs(struct job *job, struct log_set *logs, struct sink *sink,
                             struct error *err);
/* Gives the samples of the job's files to a sink, and does not finish it. Leave `reading` out of
 * the options. */
MUST_CHECK int job_read_samples(struct job *job, struct log_options options, struct sink *sink,
                                struct error *err);
/* Does the same for a stage, which it finishes and frees. A stage that is NULL has failed. */
MUST_CHECK int job_pump_samples(struct job *job, struct log_options options, struct sink *stage,
                                struct error *err);
