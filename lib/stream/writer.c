#include "stream/writer.h"

#include <unistd.h>

#include "frame/encode.h"
#include "io/atomic_file.h"
#include "io/error_route.h"
#include "io/input.h"
#include "text/escape.h"

const char *const format_names[] = {"frames", "csv", "jsonl", "table", "compact", NULL};

struct writer {
    struct sink sink;
    struct output out;
    struct atomic_file file;
    struct sink *printer; /* NULL for frames */
    struct schema *schema;
    struct stream_totals totals;
    bool to_terminal, finished;
    bool wants_compact, is_compact; /* the latter of the latest header */
    bool *was_small; /* for each cell, in every row so far; NULL unless they are compact samples */
    bool has_rows;
};

/* Escapes the control characters that the printer added from `from` on, if the output is a
 * terminal. Returns `status`. */
static int after_printing(struct writer *writer, size_t from, int status)
{
    if (writer->to_terminal)
        make_lines_printable(&writer->out.pending, from);
    return status;
}

/* The name of a feature has two underscores in a row. */
static bool may_hold_counters(const struct schema *schema)
{
    for (size_t i = 0; i < schema->count; i++)
        if (strstr(schema->columns[i].name, "__"))
            return false;
    return schema->kind == KIND_SAMPLES || schema->kind == KIND_TABLE;
}

/* A counter's steps are in its last digits. One that is large from the start, or stays so, would
 * lose them. */
static bool would_lose_rises(struct writer *writer, const struct row *row)
{
    for (size_t i = 0; i < row->schema->width; i++) {
        double value = row->cells[i].real;
        bool is_large = value >= 0x1p16 && value < 0x1p64;
        if (is_large && !writer->was_small[i] && (float)value != value)
            return true;
        writer->was_small[i] = !is_large && (writer->was_small[i] || !writer->has_rows);
    }
    writer->has_rows = true;
    return false;
}

static int write_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct writer *writer = (struct writer *)sink;
    if (writer->schema && schema_equal(schema, writer->schema))
        return 0;
    schema_assign(&writer->schema, schema);
    size_t from = writer->out.pending.length;
    if (writer->printer)
        return after_printing(writer, from, sink_header(writer->printer, schema, err));
    writer->is_compact = writer->wants_compact && can_be_compact(schema);
    free(writer->was_small);
    writer->was_small =
        writer->is_compact && may_hold_counters(schema) ? NEW(bool, schema->width) : NULL;
    writer->has_rows = false;
    return encode_header(&writer->out, &writer->totals, schema, writer->is_compact, err);
}

static int write_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct writer *writer = (struct writer *)sink;
    if (writer->is_compact && writer->was_small && would_lose_rises(writer, row)) {
        writer->wants_compact = writer->is_compact = false;
        if (encode_header(&writer->out, &writer->totals, row->schema, false, err) < 0)
            return -1;
    }
    if (!writer->printer)
        return encode_row(&writer->out, &writer->totals, row, writer->is_compact, err);
    size_t from = writer->out.pending.length;
    /* An equal header was not passed on, so the row goes under the one that was. */
    struct row printed = {writer->schema, row->fields, row->cells};
    return after_printing(writer, from, sink_row(writer->printer, &printed, err)) < 0
               ? -1
               : output_write_if_full(&writer->out, err);
}

static int finish(struct sink *sink, struct error *err)
{
    struct writer *writer = (struct writer *)sink;
    if (writer->finished)
        return 0;
    if (!writer->printer && !writer->schema) {
        writer->schema = schema_new(KIND_TABLE); /* stopped before any input came */
        if (encode_header(&writer->out, &writer->totals, writer->schema, false, err) < 0)
            return -1;
    }
    size_t from = writer->out.pending.length;
    if (!writer->printer)
        encode_end(&writer->out.pending, &writer->totals);
    else if (after_printing(writer, from, sink_finish(writer->printer, err)) < 0)
        return -1;
    writer->finished = true;
    return output_finish(&writer->out, err) < 0 ? -1 : atomic_file_commit(&writer->file, err);
}

static struct writer *writer_new(int fd, const char *name, bool compress)
{
    struct writer *writer = NEW(struct writer, 1);
    writer->sink = (struct sink){.header = write_header, .row = write_row, .finish = finish};
    writer->file.fd = -1;
    writer->to_terminal = isatty(fd);
    output_init(&writer->out, fd, name, compress);
    widen_pipe(fd);
    return writer;
}

struct writer *writer_attach(int fd, const char *description)
{
    return writer_new(fd, description, false);
}

const struct sink *writer_use_printer(struct writer *writer, struct sink *(*make)(struct buf *to))
{
    sink_free(writer->printer);
    return writer->printer = make(&writer->out.pending);
}

static struct sink *no_printer(struct buf *to)
{
    static struct sink nothing;
    (void)to;
    return &nothing;
}

struct buf *writer_plain_text(struct writer *writer)
{
    writer_use_printer(writer, no_printer);
    return &writer->out.pending;
}

struct writer *writer_open(const struct write_options *options, struct error *err)
{
    struct atomic_file file = {.fd = -1};
    if (options->path && atomic_file_open(&file, options->path, err) < 0)
        return NULL;
    struct writer *writer = writer_new(options->path ? file.fd : STDOUT_FILENO,
                                       text_or(options->path, "stdout"), options->compress);
    writer->file = file;
    writer->wants_compact = options->format == FORMAT_COMPACT;
    if (options->format == FORMAT_CSV)
        writer->printer = csv_printer_new(&writer->out.pending);
    else if (options->format == FORMAT_JSONL)
        writer->printer = json_printer_new(&writer->out.pending);
    else if (options->format == FORMAT_TABLE)
        writer->printer = table_printer_new(&writer->out.pending, options->table);
    return writer;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    sink_free(writer->printer);
    free(writer->was_small);
    schema_release(writer->schema);
    output_free(&writer->out);
    atomic_file_close(&writer->file);
    free(writer);
}

struct sink *writer_sink(struct writer *writer)
{
    return &writer->sink;
}

/* A file that is not yet renamed into place is not flushed. No one can read it, and its zstd blocks
 * should not depend on timing. */
int writer_flush(struct writer *writer, struct error *err)
{
    return !writer || writer->file.target ? 0 : output_flush(&writer->out, err);
}

void writer_fail(struct writer *writer, const char *message)
{
    if (writer->finished || writer->file.target)
        return;
    writer->finished = true;
    char route[ERROR_ROUTE_BYTES];
    if (!writer->printer)
        encode_error(&writer->out.pending, message, error_route(writer->out.fd, route));
    struct error ignored;
    if (output_finish(&writer->out, &ignored) < 0)
        return; /* only the first error is reported */
}
