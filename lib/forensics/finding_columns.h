/* The columns that a finding's row has beyond those of an episode. */
#pragma once

#include "frame/evidence.h"

#define COLUMN_USER "user"

/* The last three tell of the node's log, so that a merge knows what is simultaneous or ongoing. */
enum finding_number { FINDING_INCIDENT, LOG_START, LOG_END, LOG_PERIOD, FINDING_NUMBERS };

static const char *const finding_number_names[FINDING_NUMBERS] = {COLUMN_INCIDENT, "log_start",
                                                                  "log_end", "period"};
