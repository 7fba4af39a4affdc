/* A tool's output: frames or text, to standard output or to a file that appears only when whole. */
#pragma once

#include "format/printer.h"
#include "frame/sink.h"

enum format { FORMAT_FRAMES, FORMAT_CSV, FORMAT_JSONL, FORMAT_TABLE, FORMAT_COMPACT };

extern const char *const format_names[];

struct write_options {
    const char *path; /* NULL for standard output */
    enum format format;
    bool compress;
    struct table_style table;
};

struct writer;

struct writer *writer_open(const struct write_options *options, struct error *err);
/* Writes frames to a descriptor that stays the caller's. */
struct writer *writer_attach(int fd, const char *description);
/* Makes it write in the caller's own format. Returns the printer, which the writer owns. */
const struct sink *writer_use_printer(struct writer *writer, struct sink *(*make)(struct buf *to));
/* Makes it write plain text in place of rows. Returns the buffer to append that to. */
struct buf *writer_plain_text(struct writer *writer);
/* Discards a file that was not finished. */
void writer_free(struct writer *writer);

/* Finishing this sink ends the stream, and renames a file into place. A second time does nothing.
 */
struct sink *writer_sink(struct writer *writer);
/* Call before waiting for input, so that a live reader is not kept waiting too. Takes NULL. */
MUST_CHECK int writer_flush(struct writer *writer, struct error *err);
/* Ends the output so that every later stage fails with this message. */
void writer_fail(struct writer *writer, const char *message);
