/* Tells a finding in order, with its reasons and the job that ran. */
#pragma once

#include "forensics/investigation.h"

/* The finding must have its node, and have been classified. */
void narrate(struct investigation *investigation, struct finding *finding);
