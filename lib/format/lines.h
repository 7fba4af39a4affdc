/* Splits input into lines that end in LF, CRLF or CR. A line break inside CSV quotes does not end a
 * line. */
#pragma once

#include "io/input.h"

struct line {
    const char *text; /* text[length] is readable: a line break, or NUL */
    size_t length;
    uint64_t number;
    bool unterminated; /* the input ended before its line break */
};

/* The caller sets the first two members, and zeroes the rest. */
struct line_reader {
    struct input *in;
    bool ignores_quotes; /* for text that is not CSV */
    char newline;        /* 0 until the first line shows it */
    char separator;      /* 0 until known; until then any usual one counts */
    uint64_t number;     /* lines taken */
    size_t scanned;      /* bytes of the next line already searched for its end */
    size_t quote_at;     /* where the open quoted field began, plus one; else 0 */
    uint64_t breaks;     /* line breaks inside its quotes */
};

/* The line is valid until the next call. */
MUST_CHECK enum read_status line_next(struct line_reader *reader, bool wait, struct line *line,
                                      struct error *err);

enum { PEEK_BYTES = 64 << 10 };

/* A cursor over the first PEEK_BYTES of unread input. It consumes nothing, and ignores quotes. */
struct peek {
    const struct input *in;
    bool ended; /* the input has no more than it holds now */
    size_t at;
};

/* Gives the next line that is not empty, without its number. READ_WOULD_BLOCK asks for more
 * input. */
enum read_status peek_line(struct peek *peek, struct line *line);

/* Returns the line without the spaces at its end. */
struct line line_trimmed(const struct line *line);
/* Ignores letter case. */
bool line_starts_with(const struct line *line, const char *prefix);
bool line_holds(const struct line *line, const char *text);
bool line_holds_in_any_case(const struct line *line, const char *text);
