/* Joins sources by node and time. It reads whichever source the oldest waiting row lacks, so the
 * result does not depend on how fast each one comes, and little has to wait. */
#pragma once

#include "stream/reader.h"
#include "stream/writer.h"

MUST_CHECK int join_sources(struct reader *const *readers, const char *const *names, size_t count,
                            struct writer *out, struct error *err);
