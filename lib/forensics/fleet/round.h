/* What an operator asks of a fleet in the morning. */
#pragma once

#include "forensics/investigation.h"

/* Adds the lists: what is wrong now, what is new since yesterday, which nodes keep failing, and
 * whose jobs keep causing one fault. The present is the end of the logs. */
void add_morning_round(struct document *document, const struct investigation *investigation);
