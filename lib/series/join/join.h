/* Joins sources by node and time. It reads whichever source the oldest waiting row lacks, so the
 * result does not depend on how fast each one comes, and little has to wait. */
#pragma once

#include "series/input/sample_reader.h"

/* What became of the rows of one join, or of several with the same sources. */
struct join_tally {
    size_t written, complete, repeated, untimed;
    size_t *missing; /* for each source, the rows that lack it, other than those after its end */
};

struct join_sources {
    struct sample_reader **readers; /* NULL for a source that has no file this time */
    const char *const *names;
    size_t count;
    bool may_never_start;      /* a source with no header yet may stall, as any quiet one does */
    struct column_test needed; /* the other columns are left out */
    struct join_tally tally;   /* zeroed at the start */
};

/* Gives the rows to `next`, and does not finish it. `out` is flushed before each wait for input. */
MUST_CHECK int join_sources(struct join_sources *sources, struct sink *next, struct writer *out,
                            struct error *err);
/* Says what the joins so far skipped and lacked. */
void join_report(const struct join_sources *sources);
/* Frees the tally, and nothing that the caller has set. */
void join_sources_free(struct join_sources *sources);
