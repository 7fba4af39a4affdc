/* Draws each resource of a job, with all its nodes on one plot. */
#pragma once

#include "forensics/job/outcome.h"

/* Adds them to the page's overview. The document must have its entries. */
void draw_job_plots(struct document *document, const struct investigation *investigation,
                    const struct job_outcome *outcome);
