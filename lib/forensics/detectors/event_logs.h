/* Detections and jobs from the logs of the kernel, Nagios and Slurm. */
#pragma once

#include "forensics/investigation.h"
#include "series/input/log_set.h"

/* Call it after the samples are read. If there are any, only their nodes' events count. */
MUST_CHECK int read_events(struct investigation *investigation, const struct log_set *logs,
                           struct error *err);
