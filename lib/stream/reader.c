#include "stream/reader.h"

#include "text/timestamp.h"

struct reader {
    const char *const *paths;
    size_t path_count, opened;
    const char *name;
    const struct read_options *options;
    struct source *source;

    struct schema *found;  /* the source's latest */
    struct schema *schema; /* the same with the keys of --set */
    struct field *settings, *fields;
    size_t *setting_slots;
    struct row waiting; /* behind its header */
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
    reader->settings = NEW(struct field, options->settings.count);
    reader->setting_slots = NEW(size_t, options->settings.count);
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
    source_close(reader->source);
    schema_release(reader->found);
    schema_release(reader->schema);
    free(reader->settings);
    free(reader->setting_slots);
    free(reader->fields);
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

struct decoder *reader_decoder(struct reader *reader)
{
    bool unchanged = reader->options->settings.count == 0 && !reader->waiting.schema;
    return reader->source && unchanged ? source_decoder(reader->source) : NULL;
}

static int add_setting(struct reader *reader, size_t index, struct schema *schema,
                       struct error *err)
{
    const char *setting = reader->options->settings.items[index], *value = strchr(setting, '=');
    if (!value || value == setting)
        return fail_usage(err, "--set takes KEY=VALUE, not '%s'", setting);
    char *key = mem_text(setting, (size_t)(value++ - setting));
    struct field *field = &reader->settings[index];
    *field = (struct field){*value && !is_time_key(key) ? value : NULL, NAN};
    int status = is_time_key(key) && !parse_time(value, &field->number)
                     ? fail_usage(err, "--set %s takes a time, not '%s'", key, value)
                     : schema_need_key(schema, key, &reader->setting_slots[index], err);
    free(key);
    return status;
}

/* Returns 1 if the columns have changed. */
static int take_schema(struct reader *reader, const struct schema *found, struct error *err)
{
    bool same = reader->found && schema_equal(found, reader->found);
    schema_assign(&reader->found, found);
    if (same)
        return 0;
    size_t count = reader->options->settings.count;
    schema_release(reader->schema);
    reader->schema = count ? schema_copy(found) : schema_retain(found);
    for (size_t i = 0; i < count; i++)
        if (add_setting(reader, i, reader->schema, err) < 0)
            return reader_locate(reader, err);
    RESIZE(reader->fields, reader->schema->field_count);
    return 1;
}

static void apply_settings(struct reader *reader, struct row *row)
{
    row->schema = reader->schema;
    if (reader->options->settings.count == 0)
        return;
    for (size_t i = 0; i < reader->found->field_count; i++)
        reader->fields[i] = row->fields[i];
    for (size_t i = 0; i < reader->options->settings.count; i++)
        reader->fields[reader->setting_slots[i]] = reader->settings[i];
    row->fields = reader->fields;
}

/* The last source stays open, so that an error at the end still has a place. */
static enum read_status open_next(struct reader *reader, struct error *err)
{
    while (reader->opened < reader->path_count && reader->path_count > 1 &&
           is_ldms_companion(reader->paths[reader->opened]))
        reader->opened++;
    if (reader->opened == reader->path_count)
        return READ_END;
    source_close(reader->source);
    reader->source =
        source_open(reader->paths[reader->opened++], reader->name, reader->options, err);
    return reader->source ? READ_OK : READ_FAILED;
}

int reader_start(struct reader *reader, struct error *err)
{
    return open_next(reader, err) == READ_FAILED ? -1 : 0;
}

enum read_status reader_next(struct reader *reader, bool wait, struct row *row, struct error *err)
{
    if (reader->waiting.schema) {
        *row = reader->waiting;
        reader->waiting.schema = NULL;
        return READ_OK;
    }
    for (;;) {
        enum read_status status =
            reader->source ? source_next(reader->source, wait, row, err) : READ_END;
        if (status == READ_END && (status = open_next(reader, err)) == READ_OK)
            continue;
        if (status != READ_OK && status != READ_HEADER)
            return status;
        int changed = row->schema == reader->found ? 0 : take_schema(reader, row->schema, err);
        if (changed < 0)
            return READ_FAILED;
        if (status == READ_OK) {
            apply_settings(reader, row);
            if (!changed)
                return READ_OK;
            reader->waiting = *row;
        }
        if (changed) {
            row->schema = reader->schema;
            return READ_HEADER;
        }
    }
}

int reader_drain(struct reader *reader, struct sink *sink, struct error *err)
{
    struct row row;
    for (enum read_status status; (status = reader_next(reader, true, &row, err)) != READ_END;) {
        if (status == READ_FAILED)
            return -1;
        if ((status == READ_OK ? sink_row(sink, &row, err) : sink_header(sink, row.schema, err)) <
            0)
            return reader_locate(reader, err);
    }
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
