#include "text/escape.h"

#include <stdio.h>

#include "text/number.h"

/* The length of the valid UTF-8 sequence at the front, or 0. */
static size_t sequence_length(const unsigned char *at, size_t available)
{
    if (at[0] < 0x80)
        return 1;
    size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    if (at[0] < 0xc2 || at[0] > 0xf4 || length > available)
        return 0;
    unsigned code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
    return overlong || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

/* Adds one character, and returns how many bytes it took. */
static size_t add_character(struct buf *to, const char *bytes, size_t available)
{
    const unsigned char *at = (const unsigned char *)bytes;
    size_t length = sequence_length(at, available);
    if (length)
        buf_add(to, at, length);
    else
        buf_add(to, (char[]){(char)(0xc0 | *at >> 6), (char)(0x80 | (*at & 0x3f))}, 2);
    return length ? length : 1;
}

void add_as_utf8(struct buf *to, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;)
        at += add_character(to, bytes + at, length - at);
}

static bool needs_formula_guard(const char *text)
{
    double number;
    const char *first = text + strspn(text, "'");
    return *first && strchr("=+-@\t\r", *first) && !parse_number(first, &number);
}

const char *without_formula_guard(const char *text)
{
    return text + (*text == '\'' && needs_formula_guard(text));
}

void add_csv_text(struct buf *to, const char *text)
{
    size_t length = strlen(text);
    bool quoted = length > 0 && (strpbrk(text, ",;|\t\"\r\n") || strchr(" #", text[0]) ||
                                 text[length - 1] == ' ');
    if (quoted)
        buf_add_char(to, '"');
    if (needs_formula_guard(text))
        buf_add_char(to, '\'');
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        buf_add(to, text, (size_t)(quote - text));
        buf_add_text(to, "\"\"");
    }
    buf_add_text(to, text);
    if (quoted)
        buf_add_char(to, '"');
}

static void add_code(struct buf *to, const char *prefix, unsigned char code)
{
    char digits[3];
    snprintf(digits, sizeof digits, "%02x", code);
    buf_add_text(to, prefix);
    buf_add_text(to, digits);
}

void add_json_text(struct buf *to, const char *text)
{
    buf_add_char(to, '"');
    for (const char *end = text + strlen(text); text < end;) {
        if (*text == '"' || *text == '\\')
            buf_add_char(to, '\\');
        if ((unsigned char)*text < ' ')
            add_code(to, "\\u00", (unsigned char)*text++);
        else
            text += add_character(to, text, (size_t)(end - text));
    }
    buf_add_char(to, '"');
}

void add_printable_text(struct buf *to, const char *text)
{
    const unsigned char *at = (const unsigned char *)text, *end = at + strlen(text);
    while (at < end) {
        size_t length = sequence_length(at, (size_t)(end - at));
        bool upper_control = length == 2 && at[0] == 0xc2 && at[1] < 0xa0;
        if (length == 0 || *at < ' ' || *at == 0x7f || upper_control) {
            add_code(to, "\\x", *at++);
        } else {
            buf_add(to, at, length);
            at += length;
        }
    }
}

size_t count_characters(const char *utf8)
{
    size_t count = 0;
    for (; *utf8; utf8++)
        count += (*utf8 & 0xc0) != 0x80;
    return count;
}
