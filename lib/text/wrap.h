/* Breaks text into lines for a terminal. */
#pragma once

#include "base/buf.h"

struct wrapping {
    size_t at;             /* the position in the present line, which is at most `indent` */
    size_t indent, broken; /* of a line of the text, and of the lines that it is broken into */
    size_t width;          /* 0 for no breaks */
};

/* Adds the lines of `text`, each of which ends with a line end. It cuts `text` into words in place.
 */
void add_wrapped(struct buf *to, char *text, struct wrapping wrapping);
