#include "series/input/log_reading.h"

#include <unistd.h>

#include "series/input/new_links.h"
#include "series/join/join.h"

/* The files of one source and node, which are read in turn. */
struct sequence {
    size_t node, source;
    struct text_list paths;
    const char *stem;
    bool names_node;
};

struct reading {
    struct log_set *logs;
    struct log_file **files; /* those to read */
    size_t file_count;
    struct sequence *sequences; /* by node */
    size_t sequence_count, node_count;
    struct read_options of_only_node; /* for files that do not name it */
    char *setting;
    struct sequencing shared;
    struct join_sources join;
};

static void set_only_node(struct reading *reading, const struct log_set *logs)
{
    struct text_list settings = {0};
    for (size_t i = 0; i < logs->reading.settings.count; i++)
        list_add(&settings, logs->reading.settings.items[i]);
    if (logs->only_node)
        list_add(&settings, reading->setting = mem_format("node=%s", logs->only_node));
    reading->of_only_node = logs->reading;
    reading->of_only_node.settings = settings;
}

static void clear_sequences(struct reading *reading)
{
    while (reading->sequence_count > 0)
        free(reading->sequences[--reading->sequence_count].paths.items);
}

static void reading_free(struct reading *reading)
{
    clear_sequences(reading);
    join_sources_free(&reading->join);
    free(reading->join.readers);
    free(reading->sequences);
    free(reading->files);
    free(reading->of_only_node.settings.items);
    free(reading->setting);
}

int log_set_read_file(const struct log_set *logs, const struct log_file *file, struct sink *sink,
                      struct error *err)
{
    struct reading reading = {0};
    set_only_node(&reading, logs);
    int status = read_file_into(
        file->path, file->probe.node ? &logs->reading : &reading.of_only_node, sink, err);
    reading_free(&reading);
    return status;
}

static int by_node(const void *left, const void *right)
{
    const struct sequence *a = left, *b = right;
    return ORDER(a->node, b->node) ?: ORDER(a->source, b->source);
}

static void fill_sequences(struct reading *reading, bool by_nodes)
{
    struct names nodes = {0}, keys = {0};
    clear_sequences(reading);
    for (size_t i = 0; i < reading->file_count; i++) {
        const struct log_file *file = reading->files[i];
        const char *name = text_or(file->probe.node, text_or(reading->logs->only_node, ""));
        size_t node = names_add(&nodes, by_nodes ? name : "");
        char *key = mem_format("%zu %zu", node, file->source);
        struct sequence *sequence = &reading->sequences[names_add(&keys, key)];
        free(key);
        if (keys.count > reading->sequence_count)
            *sequence = (struct sequence){.node = node, .source = file->source, .stem = file->stem};
        reading->sequence_count = keys.count;
        sequence->stem = same_text(sequence->stem, file->stem) ? sequence->stem : NULL;
        sequence->names_node |= file->probe.node != NULL;
        list_add(&sequence->paths, file->path);
    }
    reading->node_count = nodes.count;
    qsort(reading->sequences, reading->sequence_count, sizeof *reading->sequences, by_node);
    names_free(&nodes);
    names_free(&keys);
}

/* A file may start with one node, and go on with others. That matters only if it would then be
 * parted from a file that has them too. */
static bool each_file_has_one_node(struct reading *reading)
{
    struct log_set *logs = reading->logs;
    bool matters = reading->file_count > reading->node_count || logs->sources.count > 1;
    for (size_t i = 0; i < reading->file_count; i++) {
        struct log_file *file = reading->files[i];
        if (matters && file->probe.node && !logs->reading.node_from)
            probe_to_end(probed_file_of(logs, file), &file->probe);
        if (file->probe.has_several_nodes)
            return false;
    }
    return true;
}

static size_t most_open_files(void)
{
    enum { FOR_MEMORY = 2048, SPARE = 16 };
    return min_size((size_t)sysconf(_SC_OPEN_MAX) - SPARE, FOR_MEMORY);
}

/* Fills the sequences. Returns whether the nodes are read one after another, which needs few open
 * files and little memory. Otherwise their files are merged by time. */
static bool plan(struct reading *reading)
{
    const struct log_set *logs = reading->logs;
    bool is_timed = logs->options.twins != TWINS_ARE_RUNS || logs->sources.count > 1;
    for (size_t i = 0; i < reading->file_count; i++)
        is_timed &= !reading->files[i]->probe.is_pipe &&
                    !(reading->files[i]->probe.node && isnan(reading->files[i]->probe.span.start));
    fill_sequences(reading, is_timed);
    bool can_merge = reading->sequence_count <= most_open_files();
    /* Rows that are written out should keep one header. */
    bool has_holes = logs->options.twins == TWINS_ARE_SOURCES &&
                     reading->sequence_count < reading->node_count * logs->sources.count;
    if (reading->node_count == 1 || (can_merge && (logs->options.needs_time_order || has_holes)))
        return false;
    if (each_file_has_one_node(reading))
        return true;
    if (!can_merge)
        fill_sequences(reading, false);
    return false;
}

/* A lone source keeps its columns' names. To forensics, meminfo's are known only by its own. */
static bool names_sources(const struct log_set *logs)
{
    const struct log_file *file = logs->files;
    while (file->probe.kind == LOG_OF_EVENTS)
        file++;
    return logs->sources.count > 1 || logs->options.twins == TWINS_ARE_SOURCES ||
           file->named_path ||
           (same_text(logs->sources.items[0], "meminfo") &&
            logs->options.twins == TWINS_ARE_NODES && (logs->count > 1 || logs->options.sorts_all));
}

static int read_sequences(struct reading *reading, const struct sequence *sequence,
                          const struct sequence *end, struct sink *sink, struct writer *out,
                          struct error *err)
{
    struct sample_reader **readers = reading->join.readers;
    for (; sequence < end; sequence++) {
        if (!readers[sequence->source])
            readers[sequence->source] = sample_reader_new(&reading->shared);
        sample_reader_add(
            readers[sequence->source],
            reader_new(sequence->paths.items, sequence->paths.count, sequence->stem,
                       sequence->names_node ? &reading->logs->reading : &reading->of_only_node));
    }
    int status = names_sources(reading->logs) ? join_sources(&reading->join, sink, out, err)
                                              : sample_reader_pump(readers[0], sink, out, err);
    for (size_t i = 0; i < reading->join.count; i++) {
        sample_reader_free(readers[i]);
        readers[i] = NULL;
    }
    return status;
}

long log_set_read_samples(struct log_set *logs, bool with_states, struct sink *sink,
                          struct writer *out, struct error *err)
{
    struct reading reading = {.logs = logs,
                              .files = NEW(struct log_file *, logs->count),
                              .sequences = NEW(struct sequence, logs->count),
                              .shared.keeps_runs = logs->options.twins == TWINS_ARE_RUNS,
                              .join = {.readers = NEW(struct sample_reader *, logs->sources.count),
                                       .names = (const char *const *)logs->sources.items,
                                       .count = logs->sources.count,
                                       .needed = logs->reading.needed}};
    set_only_node(&reading, logs);
    for (struct log_file *file = logs->files; file < logs->files + logs->count; file++) {
        node_names_settle(&reading.shared.nodes, file->probe.node);
        if (file->probe.kind == LOG_OF_SAMPLES ||
            (file->probe.kind == LOG_OF_STATES && with_states))
            reading.files[reading.file_count++] = file;
    }
    bool is_in_turn = plan(&reading);
    struct sink *filter =
        logs->options.twins == TWINS_ARE_NODES && !with_states ? new_link_filter_new(sink) : NULL;
    int status = 0;
    for (const struct sequence *first = reading.sequences, *last = first + reading.sequence_count,
                               *end = first;
         first < last && status == 0; first = end) {
        while (end < last && (!is_in_turn || end->node == first->node))
            end++;
        status = read_sequences(&reading, first, end, filter ? filter : sink, out, err);
    }
    /* The rows before an error in the input are not lost. */
    if (status == 0)
        join_report(&reading.join);
    else if (sink_flush(sink, &(struct error){0}) < 0)
        status = -1;
    sink_free(filter);
    sequencing_end(&reading.shared);
    size_t left_out = reading.shared.strays + reading.join.tally.untimed;
    reading_free(&reading);
    return status < 0 ? -1 : (long)left_out;
}
