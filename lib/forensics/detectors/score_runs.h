/* The sink that makes a detection of each alarm of tsdetect's or tspeers's stage. */
#pragma once

#include "forensics/investigation.h"

/* `origin` is BY_DETECTOR or BY_PEERS. Of the peers' rows it takes only those of a job. */
struct sink *score_runs_new(struct investigation *investigation, enum origin origin);
