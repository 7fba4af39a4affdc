/* Reads the logs, and works out what happened. */
#pragma once

#include "forensics/investigation.h"
#include "series/input/log_set.h"
#include "stream/writer.h"

/* Free the investigation either way. `out` is flushed before each wait for input. */
MUST_CHECK int investigate(struct investigation *investigation, struct log_set *logs,
                           struct writer *out, struct error *err);
/* Reads the logs, and stops at what the checks, the events and the services would have said live.
 */
MUST_CHECK int gather_detections(struct investigation *self, struct log_set *logs,
                                 struct writer *out, struct error *err);
