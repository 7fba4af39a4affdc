/* Reads back the rows of earlier investigations, so that each node can diagnose itself. */
#pragma once

#include "forensics/investigation.h"
#include "series/input/log_set.h"

/* Adds them to the findings, complete but for their incidents. */
MUST_CHECK int read_given_findings(struct investigation *investigation, const struct log_set *logs,
                                   struct error *err);
