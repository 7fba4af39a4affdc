/* Keeps the latest verdict of each of several inputs on each node, and writes the gravest in the
 * columns of tscheck. A fault is graver than a lack of data, and that than the normal class. Of
 * two checks' faults the more severe is taken, and otherwise the earlier input's. */
#pragma once

#include "frame/sink.h"

struct combiner;

/* `healthy` is the value of --healthy, or NULL. */
struct combiner *combiner_new(size_t inputs, const char *healthy, struct sink *next);
void combiner_free(struct combiner *combiner);

/* Writes the header. */
MUST_CHECK int combiner_start(struct combiner *combiner, struct error *err);
MUST_CHECK int combiner_bind(struct combiner *combiner, size_t input, const struct schema *schema,
                             struct error *err);
/* Fails if the row cannot be added. Otherwise gives its end, by which the caller orders the rows.
 */
MUST_CHECK int combiner_check(const struct combiner *combiner, size_t input, const struct row *row,
                              double *end, struct error *err);
/* Rows with the same end are written together, once a row with another end comes. */
MUST_CHECK int combiner_add(struct combiner *combiner, size_t input, const struct row *row,
                            struct error *err);
/* Writes the verdicts that are waiting for that. */
MUST_CHECK int combiner_flush(struct combiner *combiner, struct error *err);
/* From now on the input counts as silent on every node. */
void combiner_lose(struct combiner *combiner, size_t input);
