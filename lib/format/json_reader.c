/* yajl pushes tokens through callbacks. It is given at most a line at a time, so that each token's
 * line is known, and the tokens wait in a queue until they are asked for. */
#include "format/json_reader.h"

#include <yajl/yajl_parse.h>

#include "base/buf.h"
#include "base/limits.h"

enum { ESCAPE_BYTES = 6 }; /* of \uXXXX */

static const char field_too_long[] = "a field passes the limit of 1 MiB; is this JSON?";

struct json_reader {
    struct input *in;
    yajl_handle parser;
    struct buf strict;   /* the latest bytes, as yajl takes them */
    const char *awaited; /* the rest of a word that JSON lacks */
    size_t unparsed;     /* bytes that yajl holds of an unfinished token, at least */
    bool in_string, is_escaped;
    struct buf queue; /* for each token, its type in one byte, its text and a NUL */
    size_t queue_taken, depth;
    uint64_t line, next_line; /* of the queued tokens, and of the unread input */
    char *fault;              /* an error that is reported once the queue is empty */
    bool needs_input, ended;
};

/* Returns 0 to stop the parser. */
static int enqueue(struct json_reader *reader, enum json_type type, const void *text, size_t length)
{
    if (length > MAX_FIELD_BYTES || memchr(text, '\0', length)) {
        reader->fault =
            mem_strdup(length > MAX_FIELD_BYTES ? field_too_long : "a text holds a NUL; remove it");
        return 0;
    }
    buf_add_char(&reader->queue, (char)type);
    buf_add(&reader->queue, text, length);
    buf_add_char(&reader->queue, '\0');
    return 1;
}

static int on_number(void *reader, const char *text, size_t length)
{
    return enqueue(reader, JSON_WORD, text, length);
}

static int on_null(void *reader)
{
    return on_number(reader, "null", strlen("null"));
}

static int on_boolean(void *reader, int value)
{
    const char *word = value ? "true" : "false";
    return on_number(reader, word, strlen(word));
}

static int on_string(void *reader, const unsigned char *text, size_t length)
{
    return enqueue(reader, JSON_STRING, text, length);
}

static int on_key(void *reader, const unsigned char *text, size_t length)
{
    return enqueue(reader, JSON_KEY, text, length);
}

static int on_object(void *reader)
{
    return enqueue(reader, JSON_OBJECT, "", 0);
}

static int on_array(void *reader)
{
    return enqueue(reader, JSON_ARRAY, "", 0);
}

static int on_close(void *reader)
{
    return enqueue(reader, JSON_CLOSE, "", 0);
}

/* yajl does not check its allocations, so it gets ours, which cannot fail. */
static void *reallocate(void *context, void *memory, size_t bytes)
{
    (void)context;
    return mem_resize(memory, bytes, 1);
}

static void *allocate(void *context, size_t bytes)
{
    return reallocate(context, NULL, bytes);
}

static void deallocate(void *context, void *memory)
{
    (void)context;
    free(memory);
}

struct json_reader *json_reader_new(struct input *in)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_close};
    static yajl_alloc_funcs allocator = {allocate, reallocate, deallocate, NULL};
    struct json_reader *reader = NEW(struct json_reader, 1);
    *reader = (struct json_reader){.in = in,
                                   .parser = yajl_alloc(&callbacks, &allocator, reader),
                                   .awaited = "",
                                   .next_line = 1};
    yajl_config(reader->parser, yajl_allow_multiple_values, 1);
    yajl_config(reader->parser, yajl_dont_validate_strings, 1);
    return reader;
}

void json_reader_free(struct json_reader *reader)
{
    if (!reader)
        return;
    yajl_free(reader->parser);
    buf_free(&reader->strict);
    buf_free(&reader->queue);
    free(reader->fault);
    free(reader);
}

static char *describe_syntax_error(yajl_handle parser)
{
    unsigned char *message = yajl_get_error(parser, 0, NULL, 0);
    char *fault = mem_format("this is not valid JSON; get it again (%.*s)",
                             (int)strcspn((char *)message, "\n"), message);
    yajl_free_error(parser, message);
    return fault;
}

static void check_end(struct json_reader *reader)
{
    if (!reader->in_string && !*reader->awaited &&
        yajl_complete_parse(reader->parser) != yajl_status_error)
        return;
    reader->queue.length = 0; /* the last word may be incomplete */
    free(reader->fault);
    reader->fault =
        mem_strdup(reader->unparsed > MAX_FIELD_BYTES ? field_too_long
                                                      : "the JSON is cut short; get it again");
}

/* Python writes NaN and Infinity bare, and Windows starts each file with a byte-order mark. yajl
 * takes none of them. Returns false if such a word is misspelt. */
static bool add_strict(struct json_reader *reader, char c)
{
    static const char *const words[][2] = {
        {"NaN", "\"NaN\""}, {"Infinity", "1e999"}, {"\ufeff", ""}};
    if (*reader->awaited)
        return c == *reader->awaited++;
    for (size_t i = 0; i < COUNT_OF(words) && !reader->in_string; i++) {
        if (c == words[i][0][0]) {
            reader->awaited = words[i][0] + 1;
            buf_add_text(&reader->strict, words[i][1]);
            return true;
        }
    }
    reader->in_string ^= c == '"' && !reader->is_escaped;
    reader->is_escaped = c == '\\' && !reader->is_escaped;
    buf_add_char(&reader->strict, c);
    return true;
}

/* Parses the unread bytes up to the end of their first line. */
static void parse_line(struct json_reader *reader)
{
    struct input *in = reader->in;
    const char *bytes = input_bytes(in), *newline = memchr(bytes, '\n', input_available(in));
    size_t length = newline ? (size_t)(newline + 1 - bytes) : input_available(in);
    reader->line = reader->next_line;
    reader->next_line += newline != NULL;
    reader->needs_input = !newline;
    reader->queue.length = reader->queue_taken = reader->strict.length = 0;
    size_t taken = 0;
    while (taken < length && add_strict(reader, bytes[taken]))
        taken++;
    in->taken += length;
    buf_add_text(&reader->strict, taken < length ? "?" : "");
    yajl_status status = yajl_parse(reader->parser, (unsigned char *)buf_text(&reader->strict),
                                    reader->strict.length);
    reader->unparsed = reader->queue.length ? 0 : reader->unparsed + length * !newline;
    if (status == yajl_status_error)
        reader->fault = describe_syntax_error(reader->parser);
    else if (status == yajl_status_ok && reader->unparsed > ESCAPE_BYTES * MAX_FIELD_BYTES)
        reader->fault = mem_strdup(field_too_long);
    else if (status == yajl_status_ok && reader->ended)
        check_end(reader);
}

static int locate(const struct json_reader *reader, struct error *err)
{
    return fail_at(err, "%s:%llu", reader->in->name, (unsigned long long)reader->line);
}

enum read_status json_next(struct json_reader *reader, bool wait, struct json_token *token,
                           struct error *err)
{
    while (reader->queue_taken == reader->queue.length) {
        if (reader->fault) {
            error_set(err, ERROR_DATA, "%s", reader->fault);
            return locate(reader, err);
        }
        if (reader->ended)
            return READ_END;
        enum read_status status = reader->needs_input ? input_fill(reader->in, wait, err) : READ_OK;
        if (status != READ_OK && status != READ_END)
            return status;
        reader->ended = status == READ_END;
        parse_line(reader);
    }
    const char *entry = reader->queue.data + reader->queue_taken;
    enum json_type type = (enum json_type)entry[0];
    reader->depth -= type == JSON_CLOSE;
    *token = (struct json_token){type, reader->depth, entry + 1};
    reader->depth += type == JSON_OBJECT || type == JSON_ARRAY;
    reader->queue_taken += strlen(token->text) + 2;
    return READ_OK;
}

uint64_t json_line(const struct json_reader *reader)
{
    return reader->line;
}

bool json_has_ended(const struct json_reader *reader)
{
    return reader->ended;
}

int json_check_depth(const struct json_reader *reader, const struct json_token *token,
                     struct error *err)
{
    if (token->depth <= MAX_NESTING || (token->type != JSON_OBJECT && token->type != JSON_ARRAY))
        return 0;
    error_set(err, ERROR_DATA, "the JSON nests deeper than the limit of %d", MAX_NESTING);
    return locate(reader, err);
}

int json_unexpected(const struct json_reader *reader, const char *expected, struct error *err)
{
    error_set(err, ERROR_DATA, "%s was due in the JSON; get it again", expected);
    return locate(reader, err);
}
