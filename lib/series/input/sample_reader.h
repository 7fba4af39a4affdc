/* The samples of one source, from one reader or from several that are merged by time. Headers come
 * as reader_next gives them. */
#pragma once

#include "series/input/sequencer.h"
#include "stream/writer.h"

struct sample_reader;

struct sample_reader *sample_reader_new(struct sequencing *shared);
/* It owns the reader. If there are several, none may read a pipe. */
void sample_reader_add(struct sample_reader *self, struct reader *reader);
void sample_reader_free(struct sample_reader *self);

/* Returns the reader of the latest row. */
struct reader *sample_reader_latest(const struct sample_reader *self);
MUST_CHECK enum read_status sample_reader_next(struct sample_reader *self, bool wait,
                                               struct row *row, struct error *err);
/* Gives all the rows to a sink, and does not finish it. `out` is flushed before each wait. */
MUST_CHECK int sample_reader_pump(struct sample_reader *self, struct sink *sink, struct writer *out,
                                  struct error *err);
