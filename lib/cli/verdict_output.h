/* The output of a tool that gives a verdict for each node and step. */
#pragma once

#include "cli/sample_input.h"
#include "verdict/vote.h"

#define CHANGES_OPTION(target)                                                                     \
    FLAG(0, "changes", &(target), "write only each node's first verdict and its changes")

/* Returns the stage that passes only changes on to the job's output, or NULL if all are wanted. */
static inline struct sink *job_change_filter(struct job *job, bool changes_only)
{
    static const struct vote_options latest = {.count = 1, .changes_only = true};
    return changes_only ? voter_new(&latest, job->sink) : NULL;
}
