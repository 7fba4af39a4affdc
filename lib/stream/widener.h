/* Turns a source's long table of several metrics into samples, with a column for each. Any other
 * rows pass unchanged, and so does a long table of one metric, which is samples already. */
#pragma once

#include "stream/source.h"

struct widener;

/* The source must outlive it. */
struct widener *widener_new(struct source *source);
void widener_free(struct widener *widener);

/* As source_next. */
MUST_CHECK enum read_status widener_next(struct widener *widener, bool wait, struct row *row,
                                         struct error *err);
