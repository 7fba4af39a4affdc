/* Cuts input into lines, whichever way they end. A line break inside CSV quotes is not a cut. */
#pragma once

#include "base/input.h"

struct line {
    const char *text; /* text[length] is readable: a line break, or NUL */
    size_t length;
    uint64_t number;
    bool unterminated; /* the input ended before its line break */
};

/* Zeroed, but for `in`, at the start. */
struct line_reader {
    struct input *in;
    char newline;    /* 0 until the first line shows it */
    char separator;  /* 0 until known, when any of the usual ones counts */
    uint64_t number; /* lines taken */
    size_t scanned;  /* bytes of the coming line that hold no cut */
    size_t quote_at; /* where the open quoted field began, plus one; else 0 */
    uint64_t breaks; /* line breaks inside its quotes */
};

/* The line is valid until the next call. */
MUST_CHECK enum read_status line_next(struct line_reader *reader, bool wait, struct line *line,
                                      struct error *err);
