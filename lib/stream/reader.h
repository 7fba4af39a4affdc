/* Reads the rows of several files in turn. Whatever the source, a header comes before the first row
 * and whenever the columns change, and at no other time. Each row points to the schema of the
 * latest header. So a caller binds its columns on READ_HEADER, and needs no check of its own. */
#pragma once

#include "frame/sink.h"
#include "stream/source.h"

struct reader;

/* No paths means standard input. The paths and the options must outlive the reader. `name` is as
 * for source_open. */
struct reader *reader_new(const char *const *paths, size_t count, const char *name,
                          const struct read_options *options);
/* Returns a reader of one source, which it then owns. */
struct reader *reader_of(struct source *source, const struct read_options *options);
void reader_free(struct reader *reader);

/* With READ_HEADER only row->schema is set. The row is valid until the next call. */
MUST_CHECK enum read_status reader_next(struct reader *reader, bool wait, struct row *row,
                                        struct error *err);
/* The two halves of reader_next, for a caller that must know where a file ends. The second returns
 * READ_END after the last file. */
MUST_CHECK enum read_status reader_next_of_file(struct reader *reader, bool wait, struct row *row,
                                                struct error *err);
MUST_CHECK enum read_status reader_open_next(struct reader *reader, struct error *err);
bool reader_has_more_files(const struct reader *reader);
/* Reads a header or a row as reader_next does, and gives it to a sink. If the sink fails, the error
 * names the place in the input. */
MUST_CHECK enum read_status reader_push(struct reader *reader, bool wait, struct sink *sink,
                                        struct error *err);
/* Puts the place of the latest row in front of an error. Returns -1. */
int reader_locate(const struct reader *reader, struct error *err);
/* Returns the input that is being read, or NULL if none is open. */
const struct input *reader_input(const struct reader *reader);
void reader_show_progress(const struct reader *reader);

/* Returns the decoder of the coming rows if the reader passes them on unchanged, else NULL. */
struct decoder *reader_decoder(struct reader *reader);

/* Gives all that is left to a sink, and finishes it. */
MUST_CHECK int reader_drain(struct reader *reader, struct sink *sink, struct error *err);
/* Does the same for one file. */
MUST_CHECK int read_file_into(const char *path, const struct read_options *options,
                              struct sink *sink, struct error *err);
