/* Names the formats that hold no rows that a tool can read, and says how to convert each. */
#pragma once

#include "format/lines.h"

/* Fails if the input starts as Parquet, a workbook or the like does. */
MUST_CHECK int refuse_foreign_format(const struct input *in, struct error *err);
/* Fails if the input starts as the report of top, a log of events or the like does. */
MUST_CHECK int refuse_foreign_text(const struct input *in, const struct line *first,
                                   struct error *err);
