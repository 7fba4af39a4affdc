#include "stream/reader.h"

#include "base/progress.h"
#include "collector/ldms/file_names.h"
#include "stream/file_overlap.h"
#include "stream/long_to_wide.h"
#include "stream/node_from.h"
#include "stream/set_keys.h"

struct reader {
    const char *const *paths;
    size_t path_count, opened;
    const char *name, *path; /* the latter is the latest that was opened */
    const struct read_options *options;
    struct source *source;
    struct long_to_wide *widener; /* for that source, if the options ask for one */

    struct set_keys set_keys;
    bool has_file_node; /* the present source's path has been searched for its node */
    struct file_overlap overlap;
    struct schema *latest;    /* the schema that the source gave last */
    struct schema *announced; /* the schema of the latest header, which is equal to that */
    struct key_slots keys;
    struct row waiting; /* a row that was held back so that its header could go first */
};

struct reader *reader_new(const char *const *paths, size_t count, const char *name,
                          const struct read_options *options)
{
    static const char *const standard_input[] = {"-"};
    struct reader *reader = NEW(struct reader, 1);
    reader->paths = count ? paths : standard_input;
    reader->path_count = count ? count : 1;
    reader->name = name;
    reader->options = options;
    reader->set_keys.settings = &options->settings;
    return reader;
}

struct reader *reader_of(struct source *source, const struct read_options *options)
{
    struct reader *reader = reader_new(NULL, 0, NULL, options);
    reader->source = source;
    reader->opened = reader->path_count;
    return reader;
}

void reader_free(struct reader *reader)
{
    if (!reader)
        return;
    long_to_wide_free(reader->widener);
    source_close(reader->source);
    set_keys_free(&reader->set_keys);
    schema_release(reader->latest);
    schema_release(reader->announced);
    free(reader);
}

int reader_locate(const struct reader *reader, struct error *err)
{
    if (reader->source && err->cause == ERROR_DATA)
        source_locate(reader->source, err);
    return -1;
}

const struct input *reader_input(const struct reader *reader)
{
    return reader->source ? source_input(reader->source) : NULL;
}

bool reader_has_more_files(const struct reader *reader)
{
    return reader->opened < reader->path_count;
}

void reader_show_progress(const struct reader *reader)
{
    const struct input *in = reader_input(reader);
    progress(in->name, in->bytes_read, in->size);
}

struct decoder *reader_decoder(struct reader *reader)
{
    bool unchanged = !reader->options->node_from && reader->options->settings.count == 0 &&
                     !reader->options->wide && !reader->waiting.schema;
    return reader->source && unchanged ? source_decoder(reader->source) : NULL;
}

/* The last source stays open, so that an error at the end can still name its place. */
enum read_status reader_open_next(struct reader *reader, struct error *err)
{
    while (reader->opened < reader->path_count && reader->path_count > 1 &&
           is_ldms_companion(reader->paths[reader->opened]))
        reader->opened++;
    if (reader->opened == reader->path_count)
        return READ_END;
    long_to_wide_free(reader->widener);
    reader->widener = NULL;
    reader->has_file_node = false;
    source_close(reader->source);
    reader->path = reader->paths[reader->opened++];
    file_overlap_next_file(&reader->overlap, reader->path);
    reader->source = source_open(reader->path, reader->name, reader->options, err);
    return reader->source ? READ_OK : READ_FAILED;
}

/* The rows of each file need a header of their own, as the keys are bound anew. */
static int take_file_node(struct reader *reader, struct error *err)
{
    const char *path = reader->path ? reader->path : source_input(reader->source)->name;
    struct path_part part;
    if (strcmp(path, "-") == 0)
        return fail_usage(err, "standard input has no path; give --set node=NAME for --node-from");
    if (node_in_path(reader->options->node_from, path, &part, err) < 0)
        return -1;
    set_keys_node(&reader->set_keys, mem_text(path + part.start, part.length));
    reader->has_file_node = true;
    return 0;
}

static enum read_status next_of_source(struct reader *reader, bool wait, struct row *row,
                                       struct error *err)
{
    if (reader->options->node_from && !reader->has_file_node && take_file_node(reader, err) < 0)
        return READ_FAILED;
    if (!reader->options->wide)
        return source_next(reader->source, wait, row, err);
    if (!reader->widener)
        reader->widener = long_to_wide_new(reader->source);
    return long_to_wide_next(reader->widener, wait, row, err);
}

/* Returns whether a header is due, as the columns differ from those of the latest one. */
static bool update_header(struct reader *reader, const struct schema *schema)
{
    if (schema == reader->latest)
        return false;
    schema_assign(&reader->latest, schema);
    source_read_only_needed(reader->source, schema);
    if (reader->announced && schema_equal(schema, reader->announced))
        return false;
    schema_assign(&reader->announced, schema);
    return true;
}

/* A source may give some of the rows that it could have left out, which would look like strays. */
static bool is_needed(const struct reader *reader, const struct row *row)
{
    const struct span *needed = reader->options->needed_span;
    if (!needed)
        return true;
    struct span span = row_span(row, &reader->keys);
    return !(span.end < needed->start || span.start > needed->end);
}

enum read_status reader_next_of_file(struct reader *reader, bool wait, struct row *row,
                                     struct error *err)
{
    if (reader->waiting.schema) {
        *row = reader->waiting;
        reader->waiting.schema = NULL;
        return READ_OK;
    }
    for (;;) {
        enum read_status status =
            reader->source ? next_of_source(reader, wait, row, err) : READ_END;
        if (status != READ_OK && status != READ_HEADER)
            return status;
        bool changed = update_header(reader, row->schema);
        row->schema = reader->announced;
        if ((status == READ_OK ? set_keys_apply(&reader->set_keys, row, err)
                               : set_keys_bind(&reader->set_keys, row->schema, err)) < 0)
            return reader_locate(reader, err);
        row->schema = reader->set_keys.schema;
        if (changed) {
            file_overlap_bind(&reader->overlap, row->schema);
            reader->keys = key_slots_of(row->schema);
        }
        if (status == READ_OK && !is_needed(reader, row))
            status = READ_HEADER;
        if (status == READ_OK && reader->options->wide)
            file_overlap_add(&reader->overlap, row);
        if (changed && status == READ_OK)
            reader->waiting = *row;
        if (changed || status == READ_OK)
            return changed ? READ_HEADER : READ_OK;
    }
}

enum read_status reader_next(struct reader *reader, bool wait, struct row *row, struct error *err)
{
    enum read_status status;
    while ((status = reader_next_of_file(reader, wait, row, err)) == READ_END)
        if ((status = reader_open_next(reader, err)) != READ_OK)
            return status == READ_END ? READ_END : READ_FAILED;
    return status;
}

enum read_status reader_push(struct reader *reader, bool wait, struct sink *sink, struct error *err)
{
    struct row row;
    enum read_status status = reader_next(reader, wait, &row, err);
    if ((status == READ_OK && sink_row(sink, &row, err) < 0) ||
        (status == READ_HEADER && sink_header(sink, row.schema, err) < 0))
        return reader_locate(reader, err);
    return status;
}

int reader_drain(struct reader *reader, struct sink *sink, struct error *err)
{
    for (enum read_status status; (status = reader_push(reader, true, sink, err)) != READ_END;)
        if (status == READ_FAILED)
            return -1;
    return sink_finish(sink, err);
}

int read_file_into(const char *path, const struct read_options *options, struct sink *sink,
                   struct error *err)
{
    struct reader *reader = reader_new(&path, 1, NULL, options);
    int status = reader_drain(reader, sink, err);
    reader_free(reader);
    return status;
}
