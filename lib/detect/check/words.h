/* The words of a statement such as `silence` or `expect`. */
#pragma once

#include "base/buf.h"

/* Gives the next word without its double quotes, within which a space does not end it. */
MUST_CHECK int take_word(const char **text, struct buf *word, struct error *err);
