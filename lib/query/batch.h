/* Writes the chosen rows, each with its score. */
#pragma once

#include "frame/sink.h"
#include "query/shortlist.h"

/* With no rows it writes a header like `fallback`, if there is one. */
MUST_CHECK int batch_write(const struct candidate *chosen, size_t count,
                           const struct schema *fallback, struct sink *out, struct error *err);
