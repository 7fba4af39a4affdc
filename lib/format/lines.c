#include "format/lines.h"

#include <strings.h>

#include "base/limits.h"

static bool starts_field(const struct line_reader *reader, const char *line, const char *at)
{
    while (at > line && at[-1] == ' ')
        at--;
    if (at == line || at[-1] == '"') /* the second of a doubled quote opens it again */
        return true;
    return reader->separator ? at[-1] == reader->separator : strchr(",;|\t#\xbf", at[-1]) != NULL;
}

static void track_quotes(struct line_reader *reader, const char *line, const char *end)
{
    for (const char *at = line + reader->scanned;
         !reader->ignores_quotes && (at = memchr(at, '"', (size_t)(end - at))); at++) {
        if (reader->quote_at)
            reader->quote_at = 0;
        else if (starts_field(reader, line, at))
            reader->quote_at = (size_t)(at - line) + 1;
    }
    reader->scanned = (size_t)(end - line);
}

static const char *find_any_break(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    return at < end ? at : NULL;
}

/* A bare carriage return ends lines only if it ends the first one. */
static const char *find_first_break(struct line_reader *reader, const char *at, const char *end)
{
    at = find_any_break(at, end);
    if (!at || (*at == '\r' && at + 1 == end && !reader->in->ended))
        return NULL;
    at += *at == '\r' && at + 1 < end && at[1] == '\n';
    return at;
}

static const char *find_line_end(struct line_reader *reader, const char *line, const char *end)
{
    for (;;) {
        const char *from = line + reader->scanned;
        const char *line_end = reader->newline == '\n' ? memchr(from, '\n', (size_t)(end - from))
                               : reader->newline       ? find_any_break(from, end)
                                                       : find_first_break(reader, from, end);
        track_quotes(reader, line, line_end ? line_end : end - (end > from && end[-1] == '\r'));
        if (!line_end || !reader->quote_at)
            return line_end;
        reader->scanned++;
        reader->breaks++;
    }
}

static void skip_byte_order_mark(struct line *line)
{
    if (line->length >= 3 && memcmp(line->text, "\xef\xbb\xbf", 3) == 0) {
        line->text += 3;
        line->length -= 3;
    }
}

static void take_line(struct line_reader *reader, size_t length, bool unterminated,
                      struct line *line)
{
    const char *text = input_bytes(reader->in);
    reader->in->taken += length + !unterminated;
    while (length > 0 && text[length - 1] == '\r') {
        length--;
        unterminated = false;
    }
    *line = (struct line){text, length, reader->number + 1, unterminated};
    skip_byte_order_mark(line);
    reader->number += reader->breaks + 1;
    reader->scanned = reader->quote_at = reader->breaks = 0;
}

static int refuse(struct line_reader *reader, const char *why, struct error *err)
{
    return fail(err, "%s:%llu: %s", reader->in->name, (unsigned long long)reader->number + 1, why);
}

enum read_status line_next(struct line_reader *reader, bool wait, struct line *line,
                           struct error *err)
{
    static const char unclosed[] = "a quote is never closed; close it, or remove it";
    struct input *in = reader->in;
    for (bool ended = false;;) {
        const char *start = input_bytes(in);
        const char *line_end = find_line_end(reader, start, start + input_available(in));
        if (reader->scanned > MAX_LINE_BYTES)
            return refuse(reader, "the line passes the limit of 64 MiB; is this the right file?",
                          err);
        if (line_end) {
            take_line(reader, (size_t)(line_end - start), false, line);
            if (!reader->newline && line->length > 0)
                reader->newline = *line_end;
            return READ_OK;
        }
        if (reader->quote_at && reader->breaks &&
            (ended || reader->scanned - reader->quote_at > MAX_FIELD_BYTES))
            return refuse(reader, unclosed, err);
        if (ended) {
            if (input_available(in) == 0)
                return READ_END;
            buf_text(&in->data);
            take_line(reader, input_available(in), true, line);
            return READ_OK;
        }
        enum read_status status = input_fill(in, wait, err);
        ended = status == READ_END;
        if (status != READ_OK && !ended)
            return status;
    }
}

enum read_status peek_line(struct peek *peek, struct line *line)
{
    size_t length = min_size(input_available(peek->in), PEEK_BYTES);
    bool is_all = peek->ended || length == PEEK_BYTES;
    for (const char *start = input_bytes(peek->in), *end = start + length;;) {
        const char *text = start + peek->at, *line_end = find_any_break(text, end);
        if (!line_end && !is_all)
            return READ_WOULD_BLOCK;
        if (text == end)
            return READ_END;
        *line = (struct line){text, (size_t)((line_end ? line_end : end) - text), 0, !line_end};
        peek->at += line->length + (line_end != NULL);
        skip_byte_order_mark(line);
        *line = line_trimmed(line);
        if (line->length > 0)
            return READ_OK;
    }
}

struct line line_trimmed(const struct line *line)
{
    struct line trimmed = *line;
    while (trimmed.length > 0 && trimmed.text[trimmed.length - 1] == ' ')
        trimmed.length--;
    return trimmed;
}

bool line_starts_with(const struct line *line, const char *prefix)
{
    return line->length >= strlen(prefix) && strncasecmp(line->text, prefix, strlen(prefix)) == 0;
}

bool line_holds(const struct line *line, const char *text)
{
    return memmem(line->text, line->length, text, strlen(text)) != NULL;
}

bool line_holds_in_any_case(const struct line *line, const char *text)
{
    size_t length = strlen(text);
    for (size_t at = 0; at + length <= line->length; at++)
        if (strncasecmp(line->text + at, text, length) == 0)
            return true;
    return false;
}
