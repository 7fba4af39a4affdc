#include "detect/check/words.h"

int take_word(const char **text, struct buf *word, struct error *err)
{
    bool is_quoted = false;
    word->length = 0;
    for (; **text && (is_quoted || !strchr(" \t", **text)); ++*text) {
        is_quoted ^= **text == '"';
        if (**text != '"')
            buf_add_char(word, **text);
    }
    *text += strspn(*text, " \t");
    return is_quoted ? fail(err, "a double quote is not closed") : 0;
}
