/* Each object becomes a record under a header of all the names so far. A member of an inner object
 * is named OUTER.INNER, and an item of an array NAME[INDEX], as the samples of a window are in CSV.
 */
#include "format/json_lines.h"

#include "base/limits.h"
#include "base/note.h"
#include "format/churn.h"
#include "format/csv/row.h"
#include "format/json_reader.h"
#include "text/escape.h"
#include "text/number.h"

struct level {
    size_t name_length, items;
    bool is_array;
};

struct json_lines {
    struct input *in;
    const struct csv_options *options;
    struct json_reader *json;
    struct level levels[MAX_NESTING + 1]; /* of the open objects and arrays, from the row's own */
    size_t depth;
    bool is_in_array, has_other_names;
    struct buf name;

    struct names names;
    enum first_value { ONLY_NULL, NUMBERS, STRINGS } * types; /* by name */
    uint64_t *last_seen;                                      /* by name */
    struct churn churn;
    size_t type_capacity, seen_capacity, name_bytes, reviewed;
    size_t latest; /* the name of the object's latest value, or NOT_FOUND */
    struct csv_record record;
    struct csv_layout layout;
    struct csv_row row;
    struct schema *announced; /* by the latest READ_HEADER */
    bool row_waiting;         /* a row follows the header just returned */
    size_t rows, skipped;
};

/* Returns whether the line has the name, followed by a colon and the mark. */
static bool has_member(const struct line *line, const char *name, char mark)
{
    const char *end = line->text + line->length;
    for (const char *at = line->text; (at = memmem(at, (size_t)(end - at), name, strlen(name)));) {
        for (at += strlen(name); at < end && (*at == ' ' || *at == ':');)
            at++;
        if (at < end && *at == mark)
            return true;
    }
    return false;
}

static bool is_of_prometheus(const struct line *line)
{
    return has_member(line, "\"metric\"", '{') || line_holds(line, "\"resultType\"") ||
           line_holds(line, "\"errorType\"") ||
           (line_holds(line, "\"status\"") && has_member(line, "\"error\"", '"'));
}

/* It looks as far as the line in which an object first ends. */
int json_lines_recognise(const struct input *in, bool ended)
{
    static const char *const keys[] = {"\"time\"", "\"start\"", "\"node\"", "\"job\"", "\"label\""};
    struct peek peek = {in, ended, 0};
    struct line line;
    bool has_begun = false, has_name = false, has_key = false;
    for (enum read_status status; (status = peek_line(&peek, &line)) != READ_END;) {
        if (status == READ_WOULD_BLOCK)
            return -1;
        size_t start = has_begun ? 0 : min_size(strspn(line.text, "[ \t"), line.length);
        if (start == line.length)
            continue;
        if (!has_begun && (line.text[start] != '{' ||
                           (start + 1 < line.length && !strchr("\" ", line.text[start + 1]))))
            return 0;
        if (is_of_prometheus(&line))
            return 0;
        has_begun = true;
        has_name |= line_holds(&line, "\"");
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            has_key |= line_holds(&line, keys[i]);
        if (line_holds(&line, "}"))
            return has_name;
    }
    return has_key;
}

struct json_lines *json_lines_new(struct input *in, const struct csv_options *options)
{
    struct json_lines *reader = NEW(struct json_lines, 1);
    *reader = (struct json_lines){.in = in, .options = options, .json = json_reader_new(in)};
    return reader;
}

void json_lines_free(struct json_lines *reader)
{
    if (!reader)
        return;
    note_total(reader->skipped, "lines skipped");
    json_reader_free(reader->json);
    buf_free(&reader->name);
    names_free(&reader->names);
    free(reader->types);
    free(reader->last_seen);
    csv_record_free(&reader->record);
    csv_layout_free(&reader->layout);
    csv_row_free(&reader->row);
    schema_release(reader->announced);
    free(reader);
}

uint64_t json_lines_line(const struct json_lines *reader)
{
    return json_line(reader->json);
}

/* If most names have not come for long, all are forgotten, and the next object names the columns.
 */
static void review_names(struct json_lines *reader)
{
    size_t dead = 0, count = reader->names.count;
    for (size_t i = 0; count > reader->reviewed && i < count; i++)
        dead += churn_is_dead(&reader->churn, reader->last_seen[i]);
    reader->reviewed = count;
    if (!churn_is_due(dead, count))
        return;
    while (!churn_is_dead(&reader->churn, reader->last_seen[--count]))
        continue;
    churn_drop(&reader->churn, reader->names.items[count]);
    names_free(&reader->names);
    reader->record.count = reader->name_bytes = reader->reviewed = 0;
    reader->has_other_names = true;
}

/* The first text of a record is empty, and stands for each name that the object lacks. */
static void start_record(struct json_lines *reader)
{
    struct csv_record *record = &reader->record;
    review_names(reader);
    reader->churn.now++;
    record->texts.length = reader->name.length = 0;
    buf_add_char(&record->texts, '\0');
    for (size_t i = 0; i < record->count; i++)
        record->starts[i] = 0;
    reader->latest = NOT_FOUND;
}

static size_t find_name(struct json_lines *reader, struct error *err)
{
    struct names *names = &reader->names;
    const char *name = buf_text(&reader->name);
    size_t number = reader->latest + 1;
    if (number >= names->count || strcmp(names->items[number], name) != 0)
        number = names_find(names, name);
    if (number != NOT_FOUND)
        return number;
    if (names->count == MAX_COLUMNS ||
        (reader->name_bytes += reader->name.length) > MAX_LINE_BYTES) {
        error_set(err, ERROR_DATA, "the names pass the limit of %d, or of 64 MiB; use fewer",
                  MAX_COLUMNS);
        return NOT_FOUND;
    }
    number = names_add(names, name);
    RESERVE(reader->types, reader->type_capacity, number + 1);
    RESERVE(reader->record.starts, reader->record.capacity, number + 1);
    RESERVE(reader->last_seen, reader->seen_capacity, number + 1);
    churn_add(&reader->churn, name);
    reader->has_other_names = true;
    reader->types[number] = ONLY_NULL;
    reader->record.count = number + 1;
    return number;
}

static int take_value(struct json_lines *reader, const struct json_token *token, struct error *err)
{
    struct buf *texts = &reader->record.texts;
    size_t number = reader->latest = find_name(reader, err);
    if (number == NOT_FOUND)
        return -1;
    reader->last_seen[number] = reader->churn.now;
    if (texts->length > MAX_LINE_BYTES)
        return fail(err, "the object passes the limit of 64 MiB; is this the right file?");
    const char *text = token->text;
    bool is_string = token->type == JSON_STRING;
    if (!is_string && !is_digit(*text) && *text != '-')
        text = *text == 'n' ? "" : *text == 't' ? "1" : "0";
    if (reader->types[number] == ONLY_NULL && *text)
        reader->types[number] = is_string ? STRINGS : NUMBERS;
    reader->record.starts[number] = texts->length;
    /* A row takes this guard off again, and would take it off a text that had it already. */
    if (is_string && reader->types[number] == STRINGS && *text && needs_formula_guard(text))
        buf_add_char(texts, '\'');
    add_as_utf8(texts, text, strlen(text));
    buf_add_char(texts, '\0');
    return 0;
}

/* Returns 1 at the end of a row's object. */
static int take_token(struct json_lines *reader, const struct json_token *token, struct error *err)
{
    bool opens = token->type == JSON_OBJECT || token->type == JSON_ARRAY;
    if (reader->depth == 0) {
        if (token->type == JSON_CLOSE || (token->type == JSON_ARRAY && token->depth == 0))
            return 0;
        if (token->type != JSON_OBJECT)
            return fail(err, "a row of JSON must be an object; correct it");
        start_record(reader);
    } else if (token->type == JSON_CLOSE) {
        return --reader->depth == 0;
    } else if (token->type == JSON_KEY || reader->levels[reader->depth - 1].is_array) {
        struct level *level = &reader->levels[reader->depth - 1];
        reader->name.length = level->name_length;
        if (level->is_array) {
            buf_add_format(&reader->name, "[%zu]", level->items++);
        } else {
            buf_add_text(&reader->name, reader->depth > 1 ? "." : "");
            add_as_utf8(&reader->name, token->text, strlen(token->text));
            return 0;
        }
    }
    if (opens)
        reader->levels[reader->depth++] =
            (struct level){reader->name.length, 0, token->type == JSON_ARRAY};
    return opens ? 0 : take_value(reader, token, err);
}

static int take_names(struct json_lines *reader, struct error *err)
{
    struct csv_record header = {.count = reader->names.count,
                                .starts = NEW(size_t, reader->names.count)};
    for (size_t i = 0; i < header.count; i++) {
        header.starts[i] = header.texts.length;
        buf_add(&header.texts, reader->names.items[i], strlen(reader->names.items[i]) + 1);
    }
    struct time_order times = reader->layout.times;
    int status = csv_layout_init(&reader->layout, &header, ',', reader->options, err);
    reader->layout.times = times;
    csv_record_free(&header);
    return status;
}

static int make_row(struct json_lines *reader, struct error *err)
{
    struct csv_layout *layout = &reader->layout;
    if (reader->has_other_names && take_names(reader, err) < 0) {
        csv_layout_free(layout);
        return -1;
    }
    reader->has_other_names = false;
    for (size_t i = 0; i < layout->count; i++) {
        if (reader->types[i] == STRINGS && layout->columns[i].use == USE_UNDECIDED) {
            layout->columns[i].use = USE_TEXT;
            schema_release(layout->schema);
            layout->schema = NULL;
        }
    }
    csv_learn_locale(layout, &reader->record);
    if (csv_row_from_record(&reader->row, layout, &reader->record, ',', err) < 0)
        return -1;
    reader->rows++;
    return 0;
}

/* A writer that was stopped leaves half an object. */
static bool ends_cut_short(const struct json_lines *reader)
{
    return json_has_ended(reader->json) && !reader->is_in_array &&
           (reader->rows > 0 || reader->in->stopped);
}

static enum read_status read_row(struct json_lines *reader, bool wait, struct error *err)
{
    for (;;) {
        struct json_token token;
        enum read_status status = json_next(reader->json, wait, &token, err);
        if (status == READ_FAILED && ends_cut_short(reader)) {
            note_skipped(&reader->skipped, reader->in->name, json_lines_line(reader),
                         "the last line is cut short");
            return READ_END;
        }
        if (status != READ_OK)
            return status;
        if (json_check_depth(reader->json, &token, err) < 0)
            return READ_FAILED;
        if (token.depth == 0)
            reader->is_in_array = token.type == JSON_ARRAY;
        int taken = take_token(reader, &token, err);
        if (taken == 0 || (taken > 0 && reader->latest == NOT_FOUND))
            continue;
        if (taken > 0 && make_row(reader, err) == 0)
            return READ_OK;
        if (taken < 0 || !reader->options->skip_bad)
            return fail_at(err, "%s:%llu", reader->in->name,
                           (unsigned long long)json_lines_line(reader));
        *strchrnul(err->message, ';') = '\0';
        count_unread_lines(1);
        note_skipped(&reader->skipped, reader->in->name, json_lines_line(reader), err->message);
    }
}

enum read_status json_lines_next(struct json_lines *reader, bool wait, struct row *row,
                                 struct error *err)
{
    enum read_status status = reader->row_waiting ? READ_OK : read_row(reader, wait, err);
    if (status != READ_OK)
        return status;
    *row = (struct row){reader->layout.schema, reader->row.fields, reader->row.cells};
    reader->row_waiting = reader->announced != row->schema;
    schema_assign(&reader->announced, row->schema);
    return reader->row_waiting ? READ_HEADER : READ_OK;
}
