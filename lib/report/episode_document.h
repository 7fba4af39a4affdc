/* A report's episodes, as a document or as rows. */
#pragma once

#include "frame/sink.h"
#include "report/document.h"

/* Adds to the document's remarks, and sets the rest. The report must outlive it. */
void document_episodes(struct document *document, const struct report *report, bool with_pictures);
MUST_CHECK int episodes_write_rows(const struct report *report, struct sink *out,
                                   struct error *err);
