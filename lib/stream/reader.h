/* The rows of several files in turn. A header comes before them, and again when the columns change.
 */
#pragma once

#include "frame/sink.h"
#include "stream/source.h"

struct reader;

/* No paths means standard input. The paths and the options must outlive the reader. `name` is as
 * for source_open. */
struct reader *reader_new(const char *const *paths, size_t count, const char *name,
                          const struct read_options *options);
/* Takes over a source. */
struct reader *reader_of(struct source *source, const struct read_options *options);
void reader_free(struct reader *reader);

/* Opens the first file now, not at the first read: a FIFO's writer waits for that. */
MUST_CHECK int reader_start(struct reader *reader, struct error *err);
/* With READ_HEADER only row->schema is set. The row is valid until the next call. */
MUST_CHECK enum read_status reader_next(struct reader *reader, bool wait, struct row *row,
                                        struct error *err);
/* Puts the place of the latest row in front of an error. Returns -1. */
int reader_locate(const struct reader *reader, struct error *err);
/* The input being read, or NULL between files. */
const struct input *reader_input(const struct reader *reader);

/* The decoder of the coming rows, if the reader passes them on unchanged; else NULL. */
struct decoder *reader_decoder(struct reader *reader);

/* Gives all that is left to a sink, and finishes it. */
MUST_CHECK int reader_drain(struct reader *reader, struct sink *sink, struct error *err);
/* The same for one file. */
MUST_CHECK int read_file_into(const char *path, const struct read_options *options,
                              struct sink *sink, struct error *err);
