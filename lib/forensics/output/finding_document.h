/* Puts an investigation into the words and pictures of a report. */
#pragma once

#include "forensics/investigation.h"

void document_findings(struct document *document, const struct investigation *investigation,
                       bool with_pictures);
/* Adds only the incidents, the remarks and what was checked, to a document of another kind. */
void document_incidents(struct document *document, const struct investigation *investigation,
                        bool with_pictures);
