#include "forensics/input/log_reading.h"

#include "series/join/join.h"
#include "stream/node_from.h"

/* A reader of some files, with options of its own. */
struct source_reader {
    struct read_options options;
    struct text_list paths;
    char *setting;
};

static void add_to_reader(struct source_reader *reader, const struct log_set *logs,
                          const struct log_file *file)
{
    if (reader->paths.count == 0) {
        reader->options = *logs->reading;
        reader->options.wide = true;
        reader->options.node_from = logs->node_from;
        reader->options.settings = (struct text_list){0};
        for (size_t i = 0; i < logs->reading->settings.count; i++)
            list_add(&reader->options.settings, logs->reading->settings.items[i]);
        if (file->node)
            list_add(&reader->options.settings,
                     reader->setting = mem_format("node=%s", file->node));
    }
    list_add(&reader->paths, file->path);
}

static void source_reader_free(struct source_reader *reader)
{
    free(reader->options.settings.items);
    free(reader->paths.items);
    free(reader->setting);
}

int log_set_read_file(const struct log_set *logs, const struct log_file *file, struct sink *sink,
                      struct error *err)
{
    struct source_reader reader = {0};
    add_to_reader(&reader, logs, file);
    int status = read_file_into(file->path, &reader.options, sink, err);
    source_reader_free(&reader);
    return status;
}

static int push_all(struct reader *reader, struct sink *sink, struct error *err)
{
    enum read_status status;
    while ((status = reader_push(reader, true, sink, err)) > READ_END)
        continue;
    return status == READ_END ? 0 : -1;
}

/* `chosen` says which files to read. */
static int join_chosen(const struct log_set *logs, const bool *chosen, bool normalise,
                       struct sink *sink, struct writer *out, struct error *err)
{
    size_t most = logs->sources.count;
    struct source_reader *sources = NEW(struct source_reader, most);
    const char **names = NEW(const char *, most);
    struct join_sources join = {.readers = NEW(struct reader *, most), .names = names};
    for (size_t i = 0; i < logs->count; i++)
        if (chosen[i])
            add_to_reader(&sources[logs->files[i].source], logs, &logs->files[i]);
    for (size_t i = 0; i < most; i++) {
        if (sources[i].paths.count == 0)
            continue;
        sources[i].options.normalise = normalise;
        sources[i].options.in_order = true;
        names[join.count] = logs->sources.items[i];
        join.readers[join.count++] = reader_new(sources[i].paths.items, sources[i].paths.count,
                                                logs->sources.items[i], &sources[i].options);
    }
    /* A lone source keeps its columns' names, but for meminfo, whose names need it to be known. */
    int status = join.count == 0 ? 0
                 : most == 1 && !same_text(names[0], "meminfo")
                     ? push_all(join.readers[0], sink, err)
                     : join_sources(&join, sink, out, err);
    for (size_t i = 0; i < join.count; i++)
        reader_free(join.readers[i]);
    for (size_t i = 0; i < most; i++)
        source_reader_free(&sources[i]);
    free(join.readers);
    free(names);
    free(sources);
    return status;
}

/* Returns the number of the node that the file's path names, or 0 if paths name none. */
static size_t path_node(const struct log_set *logs, const struct log_file *file,
                        struct names *nodes)
{
    struct path_part part = {0};
    if (logs->node_from && node_in_path(logs->node_from, file->path, &part, &(struct error){0}) < 0)
        part.length = 0;
    char *name = mem_text(file->path + part.start, part.length);
    size_t node = names_add(nodes, name);
    free(name);
    return node;
}

int log_set_read_samples(const struct log_set *logs, bool for_model, struct sink *sink,
                         struct writer *out, struct error *err)
{
    struct names nodes = {0};
    size_t *node_of = NEW(size_t, logs->count);
    bool *chosen = NEW(bool, logs->count);
    for (size_t i = 0; i < logs->count; i++) {
        enum log_kind kind = logs->files[i].probe.kind;
        bool is_read = kind == LOG_OF_SAMPLES || (kind == LOG_OF_STATES && for_model);
        node_of[i] = is_read ? path_node(logs, &logs->files[i], &nodes) : NOT_FOUND;
    }
    int status = 0;
    for (size_t node = 0; node < nodes.count && status == 0; node++) {
        for (size_t i = 0; i < logs->count; i++)
            chosen[i] = node_of[i] == node;
        status = join_chosen(logs, chosen, !for_model, sink, out, err);
    }
    free(chosen);
    free(node_of);
    names_free(&nodes);
    return status;
}
