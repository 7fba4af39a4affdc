/* Parses the plain lines of a large file ahead of its reader, in pieces that threads share. */
#pragma once

#include "format/csv/row.h"
#include "frame/keys.h"

/* What it takes to read a line by the fast path. */
struct plain_form {
    const struct csv_layout *layout;
    char separator;
    const struct span *needed_span; /* or NULL */
    size_t time_slot;
};

enum plain_line { LINE_IS_OTHER, LINE_IS_UNNEEDED, LINE_IS_ROW };

/* Sets the row for LINE_IS_ROW. */
enum plain_line csv_read_plain_line(const struct plain_form *form, const struct line *line,
                                    struct csv_row *row);

struct csv_pieces;

/* Starts at the next line of the input, which must end its lines in LF. `line_bytes` is their usual
 * length. Returns NULL if that does not pay. Until the stop, the input must not be read, and the
 * layout must not change. */
struct csv_pieces *csv_pieces_start(struct input *in, struct plain_form form, size_t line_bytes,
                                    unsigned threads);
/* Gives the next line without its number, and its row. Both are valid until the next call, or the
 * stop. LINE_IS_OTHER gives neither, and calls for the stop. */
enum plain_line csv_pieces_next(struct csv_pieces *pieces, struct line *line, struct row *row);
/* The input goes on after the last line that was given. */
void csv_pieces_stop(struct csv_pieces *pieces);
