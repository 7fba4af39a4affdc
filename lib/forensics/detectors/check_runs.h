/* The stage that runs the checks, and makes a detection of each time that one holds. */
#pragma once

#include "forensics/investigation.h"
#include "signal/convert.h"

/* `converter` is that of the stage which gets each header and row before this one. */
struct sink *check_runs_new(struct investigation *investigation, const struct converter *converter);
