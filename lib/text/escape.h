/* Keeps users' text as text, in each form that we read and write. */
#pragma once

#include "base/buf.h"

/* Adds the bytes as UTF-8. Those that are not UTF-8 already are taken for Windows-1252. */
void add_as_utf8(struct buf *to, const char *bytes, size_t length);

/* Quotes where needed, and puts an apostrophe before what a spreadsheet would run. */
void add_csv_text(struct buf *to, const char *text);
/* Undoes that apostrophe. */
const char *without_formula_guard(const char *text);

void add_json_text(struct buf *to, const char *text);

/* Spells out control characters, which a terminal would obey. */
void add_printable_text(struct buf *to, const char *text);
/* The same in place, from an offset on, but line breaks stay. */
void make_lines_printable(struct buf *text, size_t from);
size_t count_characters(const char *utf8);
