#include "text/wrap.h"

#include "text/escape.h"

void add_wrapped(struct buf *to, char *text, struct wrapping wrapping)
{
    size_t at = wrapping.at;
    for (bool starts_line = true; *text;) {
        size_t length = strcspn(text, " \n");
        bool ends_line = text[length] == '\n';
        text[length] = '\0';
        size_t word_width = display_width(text), spaces = starts_line ? wrapping.indent - at : 1;
        if (!starts_line && wrapping.width && at + 1 + word_width > wrapping.width) {
            buf_add_char(to, '\n');
            spaces = wrapping.broken;
            at = 0;
        }
        buf_add_format(to, "%*s%s%s", (int)spaces, "", text, ends_line ? "\n" : "");
        at = ends_line ? 0 : at + spaces + word_width;
        starts_line = ends_line;
        text += length + 1;
    }
}
