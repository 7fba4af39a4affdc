/* The findings, as a document or as rows. */
#pragma once

#include "forensics/investigation.h"

/* The investigation must outlive the document. */
void document_findings(struct document *document, const struct investigation *investigation,
                       bool with_pictures);
MUST_CHECK int findings_write_rows(const struct investigation *investigation, struct sink *out,
                                   struct error *err);
