/* The output of a tool that gives a verdict for each node and step. */
#pragma once

#include "cli/sample_input.h"
#include "verdict/vote.h"

#define CHANGES_OPTION(target)                                                                     \
    FLAG(0, "changes", &(target), "write only each node's first verdict and its changes")

/* From here on, the job's sink passes on only the changes of each node's verdict. */
static inline void job_keep_changes(struct job *job)
{
    static const struct vote_options latest = {.count = 1, .changes_only = true};
    job->sink = job->output_filter = voter_new(&latest, job->sink);
}
