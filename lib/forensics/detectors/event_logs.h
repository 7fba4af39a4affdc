/* Detections and jobs from the logs of the kernel, Nagios and Slurm. */
#pragma once

#include "forensics/investigation.h"
#include "series/input/log_set.h"

/* Call it after the samples are read. If there are any, only their nodes' events count. */
MUST_CHECK int read_events(struct investigation *investigation, const struct log_set *logs,
                           struct error *err);
/* Returns the node that goes by this name among the first `count`, or NOT_FOUND. */
size_t find_host(const struct investigation *investigation, size_t count, const char *host);
