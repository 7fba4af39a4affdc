/* The rows of one file or pipe, whether it holds frames, CSV, JSON or the output of a collector. */
#pragma once

#include "base/text_list.h"
#include "format/csv/layout.h"
#include "format/lines.h"
#include "frame/keys.h"
#include "io/input.h"

struct read_options {
    struct csv_options csv;
    struct text_list headers;  /* FILE, or SOURCE=FILE */
    struct text_list settings; /* KEY=VALUE, given to every row */
    const char *node_from;     /* a rule of node_from.h, or NULL */
    bool wide;    /* a long table, and LDMS's lines for each device, are turned into samples */
    bool salvage; /* truncation, or corrupt frames, end that file with no error */
    bool must_end_whole; /* a stop request may not cut frames short */
    /* These two save work. Other columns then have any values, and rows at other times may be left
     * out. */
    struct column_test needed;
    const struct span *needed_span; /* or NULL */
};

struct source;

/* `name` picks among the headers; NULL means the name that the path gives. The path and the options
 * must outlive the source. */
struct source *source_open(const char *path, const char *name, const struct read_options *options,
                           struct error *err);
/* Reads a descriptor that stays the caller's. */
struct source *source_attach(int fd, const char *description, const struct read_options *options);
void source_close(struct source *source);

/* With READ_HEADER only row->schema is set. The row is valid until the next call. A row may bring a
 * new schema with no header before it; reader_next adds those headers. */
MUST_CHECK enum read_status source_next(struct source *source, bool wait, struct row *row,
                                        struct error *err);
/* Says that the rows of this schema go to the tool as they are, so that it may save the work. */
void source_read_only_needed(struct source *source, const struct schema *schema);
/* Puts the place of the latest row in front of an error. */
void source_locate(const struct source *source, struct error *err);
struct input *source_input(struct source *source);
/* Returns what csv_reader_lines does, or NULL unless each row is one line of CSV. */
struct line_reader *source_lines(struct source *source, struct line *latest);
/* Returns the decoder, or NULL unless the source holds frames and has not ended. */
struct decoder *source_decoder(struct source *source);
