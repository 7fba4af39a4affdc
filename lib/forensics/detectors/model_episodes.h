/* Detections from the episodes in a model's predictions. */
#pragma once

#include "forensics/investigation.h"
#include "report/episode.h"

/* Reads the file of verdicts that the options name. Free the report either way. */
MUST_CHECK int read_model_episodes(const struct forensics_options *options, struct report *report,
                                   struct error *err);
/* Call it after the samples are read. */
void add_model_episodes(struct investigation *investigation, const struct report *report);
