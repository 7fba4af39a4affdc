#include "format/csv/split.h"

#include <limits.h>

#include "base/cstring.h"
#include "base/limits.h"
#include "base/note.h"
#include "text/escape.h"

enum { PARSER_BLOCK_BYTES = 64 << 10 };

static const char field_too_long[] = "a field passes the limit of 1 MiB; is this CSV?";

static void *capped_realloc(void *memory, size_t size)
{
    return size > MAX_FIELD_BYTES + 2 * PARSER_BLOCK_BYTES ? NULL : mem_resize(memory, size, 1);
}

static void take_field(void *bytes, size_t length, void *context)
{
    struct csv_record *record = context;
    if (length > MAX_FIELD_BYTES)
        record->fault = field_too_long;
    if (record->count >= MAX_COLUMNS)
        record->fault = "more than 1000000 columns, which is the limit; use fewer";
    if (record->fault)
        return;
    RESERVE(record->starts, record->capacity, record->count + 1);
    record->starts[record->count++] = record->texts.length;
    add_as_utf8(&record->texts, bytes, length);
    buf_add_char(&record->texts, '\0');
}

static int never(unsigned char c)
{
    (void)c;
    return 0;
}

static int is_blank(unsigned char c)
{
    return c == ' ';
}

static int start_record(struct csv_record *record, const char *line, size_t length,
                        struct error *err)
{
    record->count = record->texts.length = 0;
    record->fault = NULL;
    if (memchr(line, '\0', length))
        return fail(err, "the line holds a NUL byte, so this is not CSV; check the file");
    return 0;
}

int split_words(struct csv_record *record, const char *line, size_t length, struct error *err)
{
    if (start_record(record, line, length, err) < 0)
        return -1;
    for (size_t start = 0, end = 0; end <= length && !record->fault; end++) {
        if (end < length && line[end] != ' ' && line[end] != '\t')
            continue;
        if (end > start)
            take_field((char *)line + start, end - start, record);
        start = end + 1;
    }
    return record->fault ? fail(err, "%s", record->fault) : 0;
}

int csv_split(struct csv_record *record, const char *line, size_t length, char separator,
              struct error *err)
{
    struct csv_parser *parser = &record->parser;
    if (!record->parser_ready) {
        csv_init(parser, 0);
        csv_set_realloc_func(parser, capped_realloc);
        csv_set_blk_size(parser, PARSER_BLOCK_BYTES);
        csv_set_term_func(parser, never);
        record->parser_ready = true;
    }
    if (start_record(record, line, length, err) < 0)
        return -1;
    csv_set_delim(parser, (unsigned char)separator);
    csv_set_quote(parser, record->ignores_quotes ? 0 : CSV_QUOTE);
    csv_set_space_func(parser, separator == '\t' ? is_blank : NULL);
    for (size_t at = 0; at < length && !record->fault; at += PARSER_BLOCK_BYTES) {
        size_t block = min_size(length - at, PARSER_BLOCK_BYTES);
        if (csv_parse(parser, line + at, block, take_field, NULL, record) != block)
            record->fault = field_too_long;
    }
    csv_fini(parser, take_field, NULL, record);
    return record->fault ? fail(err, "%s", record->fault) : 0;
}

char commonest_separator(const char *line, size_t length)
{
    static const char separators[] = ",\t;|";
    size_t counts[UCHAR_MAX + 1] = {0};
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        quoted ^= line[i] == '"';
        counts[(unsigned char)line[i]] += !quoted;
    }
    char best = separators[0];
    for (const char *other = separators + 1; *other; other++)
        if (counts[(unsigned char)*other] > counts[(unsigned char)best])
            best = *other;
    return best;
}

int csv_split_header(struct csv_record *record, const char *line, size_t length, char *separator,
                     struct error *err)
{
    size_t hash = length > 0 && line[0] == '#';
    *separator = commonest_separator(line, length);
    return csv_split(record, line + hash, length - hash, *separator, err);
}

size_t csv_filled_fields(const struct csv_record *record)
{
    size_t filled = 0;
    for (size_t i = 0; i < record->count; i++)
        filled += *csv_field(record, i) != '\0';
    return filled;
}

bool csv_has_fields(const struct csv_record *record, size_t count)
{
    for (size_t i = count; i < record->count; i++)
        if (*csv_field(record, i))
            return false;
    return record->count >= count;
}

int csv_expect_fields(const struct csv_record *record, size_t count, bool may_skip,
                      struct error *err)
{
    if (csv_has_fields(record, count))
        return 0;
    return fail(err, "the line has %zu field%s, but the header has %zu; correct it%s",
                record->count, plural(record->count), count,
                may_skip ? ", or pass over such lines with --skip-bad" : "");
}

size_t csv_field_index(const struct csv_record *record, const char *text)
{
    for (size_t i = 0; i < record->count; i++)
        if (strcmp(csv_field(record, i), text) == 0)
            return i;
    return NOT_FOUND;
}

const char *join_words(struct buf *to, const struct csv_record *words, size_t first)
{
    to->length = 0;
    for (size_t i = first; i < words->count; i++) {
        buf_add_text(to, i > first ? " " : "");
        buf_add_text(to, csv_field(words, i));
    }
    return buf_text(to);
}

void csv_record_free(struct csv_record *record)
{
    if (record->parser_ready)
        csv_free(&record->parser);
    buf_free(&record->texts);
    free(record->starts);
    *record = (struct csv_record){0};
}
