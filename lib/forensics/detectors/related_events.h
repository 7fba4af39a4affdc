/* Raises or lowers the events of the logs by what else happened at their time. */
#pragma once

#include "forensics/investigation.h"

#define VERDICT_JOB_CRASH "job-crash"

/* A crash that ends a job is a finding, and so is a server that several nodes lose. A job that lost
 * a node is none, once a fault tells which node and why. Comes after the gaps are found. */
void relate_events(struct investigation *investigation);
/* Returns the job that failed on the node just after this event, or NULL. */
const struct job_span *job_ended_by(const struct investigation *investigation, size_t node,
                                    const struct detection *event);
