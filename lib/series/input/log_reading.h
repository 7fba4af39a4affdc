/* Reads the samples and the states of a set of logs. */
#pragma once

#include "series/input/log_set.h"
#include "stream/writer.h"

/* Joins the samples and gives them to a sink, which it does not finish. `out` is flushed before
 * each wait for input. Returns how many rows it left out for their wrong times, or -1. */
MUST_CHECK long log_set_read_samples(struct log_set *logs, bool with_states, struct sink *sink,
                                     struct writer *out, struct error *err);
/* Gives the rows of one file to a sink, and finishes it. */
MUST_CHECK int log_set_read_file(const struct log_set *logs, const struct log_file *file,
                                 struct sink *sink, struct error *err);
