/* A labels file that answers are added to, each on the disk before the next is asked for. */
#pragma once

#include <sys/types.h>

#include "ask/span.h"
#include "series/labels.h"

struct label_book {
    const char *path;
    struct labels *before; /* as it was when opened; NULL if it is new */
    struct row **rows;     /* those of the file, answers included */
    size_t count, capacity;
    struct names classes;

    struct names columns;
    char separator;
    bool decimal_comma;
    const char *line_end;
};

/* Where an answer lies in the file; empty if nothing had to be written. */
struct receipt {
    off_t start, end;
};

/* Makes the file if there is none. One that lacks a `needed` column is rewritten with it, and the
 * old one kept beside it. */
MUST_CHECK int label_book_open(struct label_book *book, const char *path,
                               const struct names *needed, struct error *err);
void label_book_close(struct label_book *book);

/* A skip covers only the part of the span that has no label, so that it undoes no answer. */
MUST_CHECK int label_book_add(struct label_book *book, const struct row *query, const char *label,
                              struct receipt *receipt, struct error *err);
/* Takes back the latest answer. */
MUST_CHECK int label_book_undo(struct label_book *book, struct receipt receipt, struct error *err);

/* The label of the latest row with times that overlaps the span; NULL if none does. */
const char *label_book_overlap(const struct label_book *book, const struct span *span);
/* What the file, as it was opened, gives the row for a key; else the row's own value. */
const char *label_book_value(const struct label_book *book, const struct row *row, const char *key);
