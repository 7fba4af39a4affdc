#include "series/input/sources.h"

#include "base/sort.h"
#include "series/input/families.h"
#include "series/input/node_names.h"
#include "stream/node_from.h"
#include "text/timestamp.h"

/* The last word with a number before the first dot, as in ipmi-node10.csv. */
static const char numbered_word[] = "([[:alpha:]]+-?[0-9]+)[^/.0-9]*([.][^/]*)?$";

/* How much of their names the files of one source share. The loosest that leaves no twins holds. */
enum likeness { ANY_NAME, NAME_BUT_DIGITS, WHOLE_NAME };

static bool has_rows(const struct log_file *file)
{
    return file->probe.kind != LOG_OF_EVENTS;
}

static bool lacks_node(const struct log_file *file)
{
    return has_rows(file) && !file->probe.node && !isnan(file->probe.span.start);
}

static void settle_nodes(struct log_set *logs)
{
    struct node_names names = {0};
    /* A name with no domain is preferred, whichever file comes first. */
    for (size_t i = 0; i < logs->count; i++)
        if (logs->files[i].probe.node && !strchr(logs->files[i].probe.node, '.'))
            node_names_settle(&names, logs->files[i].probe.node);
    for (size_t i = 0; i < logs->count; i++)
        replace_text(&logs->files[i].probe.node,
                     node_names_settle(&names, logs->files[i].probe.node));
    node_names_free(&names);
}

static int by_time(const void *left, const void *right)
{
    const struct log_file *a = left, *b = right;
    double starts[] = {fmax(a->probe.span.start, -INFINITY), fmax(b->probe.span.start, -INFINITY)};
    int order = compare_doubles(&starts[0], &starts[1]);
    order = order == 0 && is_date(starts[0]) ? strverscmp(a->path, b->path) : order;
    return order ? order : ORDER(a->order, b->order);
}

static int by_node_and_time(const void *left, const void *right)
{
    const struct log_file *a = left, *b = right;
    return strverscmp(text_or(a->probe.node, ""), text_or(b->probe.node, "")) ?: by_time(a, b);
}

/* Returns whether the later file starts in the first half of the earlier. One that only overlaps
 * its end goes on from it. */
static bool run_together(const struct log_set *logs, struct log_file *earlier,
                         const struct log_file *later)
{
    const struct span *span = &earlier->probe.span;
    double start = later->probe.span.start;
    if (span->end - start < start - span->start)
        probe_to_end(probed_file_of(logs, earlier), &earlier->probe);
    return span->end - start >= start - span->start;
}

static bool are_twins(const struct log_set *logs, struct log_file *earlier,
                      const struct log_file *later)
{
    bool are_sources = logs->options.twins == TWINS_ARE_SOURCES;
    if (!same_text(earlier->probe.node, later->probe.node) || same_text(earlier->log, later->log))
        return false;
    if (isnan(earlier->probe.span.start + later->probe.span.start))
        return are_sources;
    return run_together(logs, earlier, later) &&
           (are_sources ||
            !files_agree(probed_file_of(logs, earlier), probed_file_of(logs, later)));
}

/* Returns the name of the file's group, which the caller frees. */
static char *group_of(const struct log_file *file, enum likeness likeness)
{
    char *stem = mem_strdup(likeness == ANY_NAME     ? ""
                            : likeness == WHOLE_NAME ? file->log
                                                     : file->stem);
    if (likeness == NAME_BUT_DIGITS)
        remove_digits(stem);
    char *group = mem_format("%d %zu %s", file->probe.kind, file->family, stem);
    free(stem);
    return group;
}

/* Marks each file of which `test` holds for a pair in its group. It passes over the files that are
 * not marked already. */
static void mark_groups(struct log_set *logs, enum likeness likeness, bool *is_marked,
                        bool (*test)(const struct log_set *, struct log_file *,
                                     const struct log_file *))
{
    struct names groups = {0};
    size_t *numbers = NEW(size_t, logs->count), *latest = NEW(size_t, logs->count);
    bool *holds = NEW(bool, logs->count);
    for (size_t i = 0; i < logs->count; i++) {
        if (!is_marked[i])
            continue;
        char *group = group_of(&logs->files[i], likeness);
        size_t known = groups.count, number = numbers[i] = names_add(&groups, group);
        free(group);
        if (number < known && !holds[number])
            holds[number] = test(logs, &logs->files[latest[number]], &logs->files[i]);
        latest[number] = i;
    }
    for (size_t i = 0; i < logs->count; i++)
        is_marked[i] = is_marked[i] && holds[numbers[i]];
    names_free(&groups);
    free(numbers);
    free(latest);
    free(holds);
}

static bool are_of_two_nodes(const struct log_set *logs, struct log_file *earlier,
                             const struct log_file *later)
{
    return !same_text(earlier->stem, later->stem) && run_together(logs, earlier, later);
}

/* Files such as ipmi-n1 and ipmi-n2 that cover the same time are of two nodes. */
static void take_nodes_from_names(struct log_set *logs)
{
    struct path_part *parts = NEW(struct path_part, logs->count);
    bool *is_marked = NEW(bool, logs->count), is_possible = true, is_found = false;
    for (size_t i = 0; i < logs->count && is_possible; i++) {
        const struct log_file *file = &logs->files[i];
        is_marked[i] = has_rows(file);
        is_possible = !has_rows(file) ||
                      (lacks_node(file) && !file->named_path &&
                       node_in_path(numbered_word, file->path, &parts[i], &(struct error){0}) == 0);
    }
    if (is_possible)
        mark_groups(logs, NAME_BUT_DIGITS, is_marked, are_of_two_nodes);
    for (size_t i = 0; i < logs->count && is_possible; i++)
        is_found |= is_marked[i];
    for (size_t i = 0; i < logs->count && is_found; i++) {
        struct log_file *file = &logs->files[i];
        if (!has_rows(file))
            continue;
        file->probe.node = mem_text(file->path + parts[i].start, parts[i].length);
        free(file->stem);
        file->stem = source_name_without_node(numbered_word, file->path, &(struct error){0});
        name_log(file);
    }
    if (is_found) {
        logs->reading.node_from = numbered_word;
        names_add(&logs->remarks,
                  "The nodes' names are taken from the files'; --node-from says how.");
        qsort(logs->files, logs->count, sizeof *logs->files, by_node_and_time);
    }
    free(parts);
    free(is_marked);
}

static void share_only_node(struct log_set *logs)
{
    const char *node = NULL;
    for (const struct log_file *file = logs->files; file < logs->files + logs->count; file++) {
        if (file->probe.has_several_nodes || file->probe.is_pipe ||
            (node && file->probe.node && !same_text(node, file->probe.node)))
            return;
        node = text_or(node, file->probe.node);
    }
    logs->only_node = mem_strdup(node);
}

/* Runs are joined only if each family starts while the first one's first rows go by. */
static bool runs_are_joined(const struct log_set *logs)
{
    bool *is_seen = NEW(bool, logs->count), are_joined = true, is_named = false;
    struct span shared = {-INFINITY, INFINITY};
    size_t families = 0;
    for (const struct log_file *file = logs->files; file < logs->files + logs->count; file++) {
        is_named |= file->named_path != NULL;
        are_joined &= is_date(file->probe.span.start);
        if (is_seen[file->family])
            continue;
        is_seen[file->family] = true;
        families++;
        shared = (struct span){fmax(shared.start, file->probe.span.start),
                               fmin(shared.end, file->probe.span.end)};
    }
    free(is_seen);
    return is_named || (are_joined && families > 1 && shared.start <= shared.end);
}

/* Returns the group of each file that has rows. The caller frees them. */
static char **find_groups(struct log_set *logs)
{
    enum twin_files twins = logs->options.twins;
    bool is_one = twins == TWINS_ARE_RUNS && !runs_are_joined(logs);
    char **groups = NEW(char *, logs->count);
    bool *has_twin = NEW(bool, logs->count);
    struct names given = {0};
    for (size_t i = 0; i < logs->count; i++)
        if (logs->files[i].named_path || logs->files[i].probe.is_pipe)
            names_add(&given, logs->files[i].stem);
    for (size_t i = 0; i < logs->count; i++) {
        const struct log_file *file = &logs->files[i];
        if (has_rows(file) && (is_one || names_find(&given, file->stem) != NOT_FOUND))
            groups[i] = mem_format("=%s", is_one ? "" : file->stem);
    }
    for (enum likeness likeness = twins == TWINS_ARE_SOURCES ? NAME_BUT_DIGITS : ANY_NAME;
         likeness <= WHOLE_NAME; likeness++) {
        for (size_t i = 0; i < logs->count; i++)
            has_twin[i] = has_rows(&logs->files[i]) && !groups[i] && twins != TWINS_ARE_RUNS;
        mark_groups(logs, likeness, has_twin, are_twins);
        for (size_t i = 0; i < logs->count; i++)
            if (has_rows(&logs->files[i]) && !groups[i] && !has_twin[i])
                groups[i] = group_of(&logs->files[i], likeness);
    }
    names_free(&given);
    free(has_twin);
    return groups;
}

/* Files such as sar01 and sar02 are named by what they start with. */
static void shorten_to_shared(char *name, const char *stem)
{
    size_t length = 0;
    while (name[length] && name[length] == stem[length])
        length++;
    if (name[length] == stem[length] || !strchr("0123456789", name[length]) ||
        !strchr("0123456789", stem[length]))
        return;
    while (length > 0 && strchr("0123456789-_ ", name[length - 1]))
        length--;
    name[length] = '\0';
}

/* Sources that share a stem, such as sar.cpu and sar.memory, take their whole names. */
static void name_sources(struct log_set *logs, char **names, const char **paths, size_t count)
{
    struct names stems = {0}, shared = {0};
    for (size_t i = 0; i < count; i++) {
        size_t known = stems.count;
        if (names_add(&stems, names[i]) < known)
            names_add(&shared, names[i]);
    }
    for (size_t i = 0; i < count; i++) {
        char *name = names_find(&shared, names[i]) != NOT_FOUND
                         ? log_name_of(paths[i])
                         : mem_strdup(*names[i] ? names[i] : "samples");
        for (char *dot = name; strcmp(name, names[i]) != 0 && (dot = strchr(dot, '.'));)
            *dot = '_';
        while (names_add(&logs->sources, name) < i) {
            char *longer = mem_format("%s_%zu", name, i + 1);
            free(name);
            name = longer;
        }
        free(name);
    }
    names_free(&stems);
    names_free(&shared);
}

/* Sources are numbered in the order in which they are named. */
static void number_sources(struct log_set *logs, char **groups)
{
    size_t *by_order = NEW(size_t, logs->count);
    char **names = NEW(char *, logs->count);
    const char **paths = NEW(const char *, logs->count);
    struct names seen = {0};
    for (size_t i = 0; i < logs->count; i++)
        by_order[logs->files[i].order] = i;
    for (const size_t *i = by_order; i < by_order + logs->count; i++) {
        if (groups[*i])
            logs->files[*i].source = names_add(&seen, groups[*i]);
    }
    for (size_t i = 0; i < logs->count; i++) {
        const struct log_file *file = &logs->files[i];
        if (groups[i] && !names[file->source]) {
            names[file->source] = mem_strdup(file->stem);
            paths[file->source] = file->path;
        } else if (groups[i]) {
            shorten_to_shared(names[file->source], file->stem);
        }
    }
    name_sources(logs, names, paths, seen.count);
    for (size_t i = 0; i < logs->count; i++) {
        free(groups[i]);
        free(names[i]);
    }
    names_free(&seen);
    free(by_order);
    free(groups);
    free(names);
    free(paths);
}

static int by_order(const void *left, const void *right)
{
    const struct log_file *a = left, *b = right;
    return ORDER(a->order, b->order);
}

/* Nothing tells where a pipe belongs, or a run that counts its own time. */
static bool can_be_sorted(const struct log_set *logs)
{
    for (const struct log_file *file = logs->files; file < logs->files + logs->count; file++)
        if (logs->options.twins == TWINS_ARE_RUNS && !is_date(file->probe.span.start))
            return false;
    return !log_set_has_pipe(logs);
}

void find_sources(struct log_set *logs)
{
    settle_nodes(logs);
    qsort(logs->files, logs->count, sizeof *logs->files, by_node_and_time);
    if (!logs->reading.node_from && logs->options.twins == TWINS_ARE_NODES)
        take_nodes_from_names(logs);
    number_sources(logs, find_groups(logs));
    if (logs->sources.count > 1)
        share_only_node(logs);
    qsort(logs->files, logs->count, sizeof *logs->files, can_be_sorted(logs) ? by_time : by_order);
}
