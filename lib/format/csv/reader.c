#include "format/csv/reader.h"

#include "base/note.h"
#include "format/csv/pieces.h"
#include "format/csv/preamble.h"
#include "format/csv/warnings.h"
#include "text/near_duplicates.h"
#include "text/number.h"

/* The first rows show the columns' types. */
enum { ROWS_BEFORE_SKIPS = 16 };
/* After so many bytes of plain lines, more are expected. */
enum { BYTES_BEFORE_PIECES = 1 << 20 };

struct csv_reader {
    const struct csv_options *options;
    struct line_reader lines;
    struct line line;
    struct csv_record record;
    struct csv_layout layout;
    struct csv_row row;
    struct buf header_text;   /* to recognise it after a truncated line */
    struct buf last_value;    /* the end of the line before, to tell if the last line is cut */
    struct schema *announced; /* by the latest READ_HEADER */
    bool row_waiting;         /* a row follows the header just returned */
    bool header_borrowed;     /* from another file, so the first line may be partial */
    bool past_preamble, looked_ahead;
    struct near_duplicates labels;
    size_t label_slot, time_slot;
    uint64_t rows_under_header;
    size_t skipped;
    const struct span *needed_span; /* or NULL */
    struct row latest;
    size_t plain_bytes, plain_lines; /* in a row */
    struct csv_pieces *pieces;       /* or NULL */
    bool shares_lines;
};

struct csv_reader *csv_reader_new(struct input *in, const struct csv_options *options)
{
    struct csv_reader *reader = NEW(struct csv_reader, 1);
    reader->options = options;
    reader->lines.in = in;
    near_duplicates_add(&reader->labels, LABEL_SKIP);
    return reader;
}

void csv_reader_free(struct csv_reader *reader)
{
    if (!reader)
        return;
    csv_pieces_stop(reader->pieces);
    locale_guess_report(&reader->layout.locale, reader->lines.in->name);
    note_total(reader->skipped, "lines skipped");
    csv_record_free(&reader->record);
    csv_layout_free(&reader->layout);
    csv_row_free(&reader->row);
    near_duplicates_free(&reader->labels);
    buf_free(&reader->header_text);
    buf_free(&reader->last_value);
    schema_release(reader->announced);
    free(reader);
}

void csv_reader_read_only(struct csv_reader *reader, const struct schema *schema,
                          struct column_test needed, const struct span *span)
{
    if (schema != reader->layout.schema || reader->pieces)
        return;
    csv_layout_mark_unneeded(&reader->layout, needed);
    reader->needed_span = span;
}

uint64_t csv_reader_line(struct csv_reader *reader)
{
    return reader->line.number;
}

struct line_reader *csv_reader_lines(struct csv_reader *reader, struct line *latest)
{
    reader->shares_lines = true;
    *latest = reader->line;
    return reader->pieces ? NULL : &reader->lines;
}

static int skip_line(struct csv_reader *reader, uint64_t number, const char *why)
{
    note_skipped(&reader->skipped, reader->lines.in->name, number, why);
    return 0;
}

static int take_header(struct csv_reader *reader, const char *text, size_t length,
                       struct error *err)
{
    reader->rows_under_header = reader->last_value.length = 0;
    if (reader->layout.count && length == reader->header_text.length &&
        memcmp(text, reader->header_text.data, length) == 0)
        return 0; /* keeps what is known of the columns' types */
    if (csv_split_header(&reader->record, text, length, &reader->lines.separator, err) < 0)
        return -1;
    reader->header_text.length = 0;
    buf_add(&reader->header_text, text, length);
    reader->looked_ahead = false;
    /* sacct quotes nothing, and a job's name may hold any character. */
    reader->lines.ignores_quotes = reader->record.ignores_quotes =
        reader->lines.separator == '|' && memmem(text, length, "JobName", 7) &&
        !memchr(text, '"', length);
    locale_guess_report(&reader->layout.locale, reader->lines.in->name);
    return csv_layout_init(&reader->layout, &reader->record, reader->lines.separator,
                           reader->options, err);
}

static bool names_a_key(const struct csv_record *record)
{
    for (size_t i = 0; i < record->count; i++)
        if (csv_names_key(csv_field(record, i)))
            return true;
    return false;
}

static int take_first_line(struct csv_reader *reader, const struct line *line, struct error *err)
{
    char separator;
    if (csv_split_header(&reader->record, line->text, line->length, &separator, err) < 0)
        return -1;
    if (csv_filled_fields(&reader->record) == 0)
        return 0;
    if (csv_has_values(&reader->record) && !names_a_key(&reader->record)) {
        if (line->text[0] == '#')
            return skip_line(reader, line->number, "a comment");
        return fail(err,
                    "the first line is data, not a header; name the columns with --header FILE");
    }
    return take_header(reader, line->text, line->length, err);
}

int csv_reader_load_header(struct csv_reader *reader, struct input *in, struct error *err)
{
    const char *path = in->name;
    struct line_reader lines = {.in = in};
    struct line line;
    enum read_status status = READ_OK;
    while (!reader->layout.count && (status = line_next(&lines, true, &line, err)) == READ_OK) {
        if (take_first_line(reader, &line, err) < 0) {
            status = fail_at(err, "%s:%llu", path, (unsigned long long)line.number);
            break;
        }
    }
    reader->header_borrowed = reader->past_preamble = true;
    if (status == READ_END)
        return fail(err, "%s: there is no header in it; give a file that starts with one", path);
    return status == READ_OK ? 0 : -1;
}

static bool reads_as_header(struct csv_reader *reader, const char *text, size_t length)
{
    char separator;
    struct error ignored;
    if (csv_split_header(&reader->record, text, length, &separator, &ignored) < 0)
        return false;
    if (csv_is_header(&reader->layout, &reader->record))
        return true;
    /* What was taken for the header may have been a comment. */
    return reader->rows_under_header == 0 && !reader->header_borrowed &&
           reader->header_text.data[0] == '#' && !reader->layout.ldms &&
           !csv_has_values(&reader->record) && csv_filled_fields(&reader->record) > 0 &&
           (names_a_key(&reader->record) || reader->record.count != reader->layout.count);
}

/* Returns where a header begins in this line, or NULL. A restarted writer appends one to its
 * truncated last line. */
static const char *find_header(struct csv_reader *reader, const struct line *line)
{
    const char *text = line->text, *end = text + line->length;
    const char *hash = memrchr(text, '#', line->length);
    if (hash && hash > text && reader->header_text.data[0] == '#' &&
        reads_as_header(reader, hash, (size_t)(end - hash)))
        return hash;
    size_t known = reader->header_text.length;
    if (line->length > known && reader->layout.count > 1 &&
        memcmp(end - known, reader->header_text.data, known) == 0)
        return end - known;
    return reads_as_header(reader, text, line->length) ? text : NULL;
}

static void remember_last_value(struct csv_reader *reader)
{
    const struct line *line = &reader->line;
    const char *before = memrchr(line->text, reader->lines.separator, line->length);
    const char *start = before ? before + 1 : line->text;
    reader->last_value.length = 0;
    buf_add(&reader->last_value, start, (size_t)(line->text + line->length - start));
}

/* LDMS ends every line, so an unterminated one is probably truncated. Its last value counts as cut
 * if it is empty, or a prefix of the value above it. */
static bool last_line_is_cut(struct csv_reader *reader)
{
    const struct csv_record *record = &reader->record;
    if (record->count < reader->layout.count || reader->lines.in->stopped)
        return true;
    const char *last = csv_field(record, record->count - 1);
    size_t length = strlen(last);
    return reader->layout.ldms && length < reader->last_value.length &&
           memcmp(last, reader->last_value.data, length) == 0;
}

/* Learns the locale from the lines that follow. A pipe is not looked into, as the result would
 * depend on timing. */
static void look_ahead(struct csv_reader *reader)
{
    struct peek peek = {.in = reader->lines.in};
    struct csv_record record = {0};
    struct line line;
    struct error ignored;
    while (!peek.in->live && peek_line(&peek, &line) == READ_OK && !line.unterminated)
        if (csv_split(&record, line.text, line.length, reader->lines.separator, &ignored) == 0 &&
            csv_has_fields(&record, reader->layout.count))
            csv_learn_locale(&reader->layout, &record);
    csv_record_free(&record);
    reader->looked_ahead = true;
}

/* sacct does not quote a job's name, so any bars beyond the header's are a part of it. */
static void rejoin_job_name(struct csv_record *record, const struct csv_layout *layout)
{
    size_t name = names_find(&layout->headings, "JobName");
    if (name == NOT_FOUND || record->count <= layout->count ||
        csv_has_fields(record, layout->count))
        return;
    size_t extra = record->count - layout->count;
    for (size_t i = name + 1; i <= name + extra; i++)
        csv_field(record, i)[-1] = '|';
    memmove(record->starts + name + 1, record->starts + name + 1 + extra,
            (layout->count - name - 1) * sizeof *record->starts);
    record->count = layout->count;
}

/* Returns 1 for a row, 0 for a line that gives none. */
static int take_data(struct csv_reader *reader, struct error *err)
{
    const struct line *line = &reader->line;
    struct csv_record *record = &reader->record;
    char separator = reader->lines.separator;
    if (csv_split(record, line->text, line->length, separator, err) < 0)
        return -1;
    if (csv_filled_fields(record) == 0)
        return 0;
    if (line->unterminated && last_line_is_cut(reader))
        return skip_line(reader, line->number, "the last line is cut short");
    if (separator == '|')
        rejoin_job_name(record, &reader->layout);
    bool fits = csv_has_fields(record, reader->layout.count);
    enum csv_use first = reader->layout.columns[0].use;
    if (line->text[0] == '#' &&
        !(fits && (first == USE_KEY || first == USE_TEXT || means_missing(csv_field(record, 0)))))
        return skip_line(reader, line->number, "a comment");
    if (line->length == 3 && line_starts_with(line, "```"))
        return skip_line(reader, line->number, "the end of a block of Markdown");
    if (!fits && line->number == 1 && record->count < reader->layout.count &&
        reader->lines.in->live)
        return skip_line(reader, line->number, "the input starts in the middle of a line");
    if (csv_expect_fields(record, reader->layout.count, !reader->options->all_text, err) < 0)
        return -1;
    const char *other = csv_non_data_kind(
        &reader->layout, record, reader->rows_under_header == 0 && !reader->options->all_text);
    if (other)
        return skip_line(reader, line->number, other);
    if (reader->rows_under_header == 1) {
        csv_warn_of_text_columns(&reader->layout, record, reader->lines.in->name, line->number);
        csv_warn_of_serial_dates(&reader->layout, record, reader->lines.in->name, line->number);
    }
    if (csv_learn_locale(&reader->layout, record) && !reader->looked_ahead)
        look_ahead(reader);
    return csv_row_from_record(&reader->row, &reader->layout, record, separator, err) < 0 ? -1 : 1;
}

static struct plain_form plain_form_of(const struct csv_reader *reader)
{
    return (struct plain_form){&reader->layout, reader->lines.separator,
                               reader->rows_under_header >= ROWS_BEFORE_SKIPS ? reader->needed_span
                                                                              : NULL,
                               reader->time_slot};
}

static int take_other_line(struct csv_reader *reader, struct error *err)
{
    const struct line *line = &reader->line;
    if (reader->layout.count == 0)
        return take_first_line(reader, line, err);
    const char *header = find_header(reader, line);
    if (header) {
        if (header > line->text)
            skip_line(reader, line->number, "a line cut short by a new header");
        return take_header(reader, header, line->length - (size_t)(header - line->text), err);
    }
    int status = take_data(reader, err);
    if (status < 0 && reader->options->skip_bad && reader->rows_under_header + line->number > 1) {
        *strchrnul(err->message, ';') = '\0';
        count_unread_lines(1);
        return skip_line(reader, line->number, err->message);
    }
    return status;
}

static enum plain_line take_plain_line(struct csv_reader *reader)
{
    struct plain_form form = plain_form_of(reader);
    enum plain_line kind = reader->layout.schema && reader->rows_under_header > 1 &&
                                   !reader->line.unterminated && !reader->options->no_fast_path
                               ? csv_read_plain_line(&form, &reader->line, &reader->row)
                               : LINE_IS_OTHER;
    reader->plain_bytes = kind == LINE_IS_OTHER ? 0 : reader->plain_bytes + reader->line.length + 1;
    reader->plain_lines = kind == LINE_IS_OTHER ? 0 : reader->plain_lines + 1;
    return kind;
}

/* Returns LINE_IS_OTHER if the next line must come from the input. */
static enum plain_line take_line_of_piece(struct csv_reader *reader)
{
    if (reader->plain_bytes >= BYTES_BEFORE_PIECES &&
        reader->rows_under_header >= ROWS_BEFORE_SKIPS) {
        size_t line_bytes = reader->plain_bytes / reader->plain_lines;
        reader->plain_bytes = reader->plain_lines = 0;
        if (reader->lines.newline == '\n' && !reader->shares_lines)
            reader->pieces = csv_pieces_start(reader->lines.in, plain_form_of(reader), line_bytes,
                                              reader->options->threads);
    }
    if (!reader->pieces)
        return LINE_IS_OTHER;
    enum plain_line kind = reader->shares_lines
                               ? LINE_IS_OTHER
                               : csv_pieces_next(reader->pieces, &reader->line, &reader->latest);
    if (kind != LINE_IS_OTHER) {
        reader->line.number = ++reader->lines.number;
        return kind;
    }
    csv_pieces_stop(reader->pieces);
    reader->pieces = NULL;
    return kind;
}

/* Sets `row_waiting` if the line gives a row. */
static enum read_status take_line(struct csv_reader *reader, bool wait, struct error *err)
{
    enum plain_line kind = take_line_of_piece(reader);
    if (kind == LINE_IS_OTHER) {
        enum read_status status = line_next(&reader->lines, wait, &reader->line, err);
        if (status != READ_OK)
            return status;
        kind = take_plain_line(reader);
        int rows = kind == LINE_IS_OTHER ? take_other_line(reader, err) : 0;
        if (rows < 0)
            return fail_at(err, "%s:%llu", reader->lines.in->name,
                           (unsigned long long)csv_reader_line(reader));
        kind = rows > 0 ? LINE_IS_ROW : kind;
        reader->latest = (struct row){reader->layout.schema, reader->row.fields, reader->row.cells};
    }
    if (kind == LINE_IS_UNNEEDED)
        remember_last_value(reader);
    reader->row_waiting = kind == LINE_IS_ROW;
    return READ_OK;
}

static enum read_status take_end(struct csv_reader *reader, struct row *row, struct error *err)
{
    const struct input *in = reader->lines.in;
    if (reader->announced || (in->stopped && reader->layout.count == 0))
        return READ_END;
    if (reader->layout.count == 0)
        return fail(err, "%s: the input has only empty lines; check what writes it", in->name);
    if (!reader->layout.schema && csv_layout_build(&reader->layout, err) < 0)
        return fail_at(err, "%s:1", in->name);
    schema_assign(&reader->announced, reader->layout.schema);
    row->schema = reader->announced;
    return READ_HEADER;
}

static enum read_status skip_preamble(struct csv_reader *reader, bool wait, struct error *err)
{
    struct input *in = reader->lines.in;
    size_t length;
    for (bool ended = false; !measure_preamble(in, ended, &length);) {
        enum read_status status = input_fill(in, wait, err);
        ended = status == READ_END;
        if (status != READ_OK && !ended)
            return status;
    }
    const char *text = input_bytes(in);
    for (size_t i = 0; i < length; i++)
        reader->lines.number += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    if (length > 0)
        note("%s:%llu: took this line for the header, and passed over those above it", in->name,
             (unsigned long long)reader->lines.number + 1);
    in->taken += length;
    reader->past_preamble = true;
    return READ_OK;
}

static void check_label(struct csv_reader *reader, const char *label)
{
    size_t known = reader->labels.seen.count;
    const char *similar = label ? near_duplicates_add(&reader->labels, label) : NULL;
    if (reader->labels.seen.count > known && csv_names_total(label))
        note("%s:%llu: took '%s' for a label; if the row sums up the others, remove it",
             reader->lines.in->name, (unsigned long long)csv_reader_line(reader), label);
    if (similar)
        note("%s:%llu: the label '%.60s' is not the same as '%.60s'; if it should be, spell them "
             "alike",
             reader->lines.in->name, (unsigned long long)csv_reader_line(reader), label, similar);
}

enum read_status csv_reader_next(struct csv_reader *reader, bool wait, struct row *row,
                                 struct error *err)
{
    enum read_status status = reader->past_preamble ? READ_OK : skip_preamble(reader, wait, err);
    if (status != READ_OK)
        return status;
    while (!reader->row_waiting)
        if ((status = take_line(reader, wait, err)) != READ_OK)
            return status == READ_END ? take_end(reader, row, err) : status;
    *row = reader->latest;
    if (reader->announced != row->schema) {
        schema_assign(&reader->announced, row->schema);
        struct key_slots keys = key_slots_of(row->schema);
        reader->label_slot = keys.label;
        reader->time_slot = keys_have_span(&keys) ? keys.start : keys.time;
        return READ_HEADER;
    }
    check_label(reader, row_text(row, reader->label_slot));
    remember_last_value(reader);
    reader->rows_under_header++;
    reader->row_waiting = false;
    return READ_OK;
}
