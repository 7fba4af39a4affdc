/* Reads CSV as LDMS and people write it. vitals-csv(5) lists the forms. */
#pragma once

#include "format/csv/layout.h"
#include "format/lines.h"
#include "frame/keys.h"
#include "io/input.h"

struct csv_reader;

struct csv_reader *csv_reader_new(struct input *in, const struct csv_options *options);
void csv_reader_free(struct csv_reader *reader);

/* Takes the header from the first line of another file. */
MUST_CHECK int csv_reader_load_header(struct csv_reader *reader, struct input *in,
                                      struct error *err);

/* With READ_HEADER only row->schema is set. The row is valid until the next call. */
MUST_CHECK enum read_status csv_reader_next(struct csv_reader *reader, bool wait, struct row *row,
                                            struct error *err);
/* If the schema is the reader's present one, the other columns may from now on have any values, and
 * rows outside the span may be left out. `span` may be NULL, and must outlive the reader. */
void csv_reader_read_only(struct csv_reader *reader, const struct schema *schema,
                          struct column_test needed, const struct span *span);
/* Returns the number of the line last read. */
uint64_t csv_reader_line(struct csv_reader *reader);
/* Returns the underlying line reader, and gives its latest line. A caller that knows the next line
 * may consume it directly. It may return NULL once, if it has been parsing ahead. */
struct line_reader *csv_reader_lines(struct csv_reader *reader, struct line *latest);
