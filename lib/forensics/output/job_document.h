/* A job's report, as a document or as a row. */
#pragma once

#include "forensics/job/outcome.h"

/* The investigation and the outcome must outlive the document. */
void document_job(struct document *document, const struct investigation *investigation,
                  const struct job_outcome *outcome, bool with_pictures);
MUST_CHECK int job_write_row(const struct investigation *investigation,
                             const struct job_outcome *outcome, struct sink *out,
                             struct error *err);
