/* The stage that runs the checks, and makes a detection of each time that one holds. */
#pragma once

#include "forensics/investigation.h"
#include "signal/convert.h"

/* Sets `converter` to what holds the signals of the stage's latest row. */
struct sink *check_runs_new(struct investigation *investigation,
                            const struct converter **converter);
