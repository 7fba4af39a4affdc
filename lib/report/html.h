/* Builds HTML. Whatever came from the user goes through add_html_text. */
#pragma once

#include "base/buf.h"

/* Adds the start of a page, with its styles and before its title. The page may run the one script
 * that has this SHA-256, in Base64; or with NULL, none. */
void add_html_head(struct buf *to, const char *script_hash);

/* Adds the text, escaped so that it is safe between tags and within a quoted attribute. */
void add_html_text(struct buf *to, const char *text);
/* Adds `open`, the escaped text, then `close`; or nothing, if the text is NULL. */
void add_element(struct buf *to, const char *open, const char *text, const char *close);
