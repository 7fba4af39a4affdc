/* Turns one line of data into a row. */
#pragma once

#include "format/csv/layout.h"
#include "format/lines.h"

/* Room for a row of the layout's schema. Zeroed means empty. */
struct csv_row {
    struct field *fields;
    union cell *cells;
    struct buf texts;
};

/* Learns the file's locale from a record that fits the header. Returns whether a cell is still
 * ambiguous. */
bool csv_learn_locale(struct csv_layout *layout, const struct csv_record *record);

/* The general path. It rebuilds the layout's schema if the record changes a column's type. */
MUST_CHECK int csv_row_from_record(struct csv_row *row, struct csv_layout *layout,
                                   struct csv_record *record, char separator, struct error *err);

/* The fast path, for a line of plain numbers and unquoted ASCII words that fits the schema of the
 * row before. Returns false for any other line. */
bool csv_row_from_plain_line(struct csv_row *row, const struct csv_layout *layout,
                             const struct line *line, char separator);

void csv_row_free(struct csv_row *row);
