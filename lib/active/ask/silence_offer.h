/* The silence that an operator is offered for a finding that was no fault. */
#pragma once

#include "forensics/detection.h"

/* Adds the statement with every key that is known of the fault. Windows name no process, so that
 * comes from the samples, of which there may be none. */
MUST_CHECK int add_narrowest_silence(struct buf *to, const struct detection *fault,
                                     const char *node, const struct text_list *samples,
                                     struct error *err);
MUST_CHECK int append_silence(const char *path, const char *statement, struct error *err);
