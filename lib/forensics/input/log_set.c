#include "forensics/input/log_set.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "format/collector/collectd.h"
#include "stream/ldms_names.h"
#include "stream/node_from.h"
#include "stream/source_name.h"

/* LDMS writes STORE/CONTAINER/SCHEMA. */
enum { DEEPEST_FOLDER = 2 };

/* The last word with a number before the first dot, as in ipmi-node10.csv. */
static const char numbered_word[] = "([[:alpha:]]+-?[0-9]+)[^/.0-9]*([.][^/]*)?$";

struct search {
    struct log_set *logs;
    struct read_options probing;
    size_t left_out;
    struct error first_refusal;
};

static int add_file(struct search *search, const char *path, bool is_named, struct error *err)
{
    struct log_set *logs = search->logs;
    struct probe probe;
    if (probe_file(path, &search->probing, &probe, err) == 0) {
        RESIZE(logs->files, logs->count + 1)
        [logs->count] = (struct log_file){.path = mem_strdup(path), .probe = probe};
        logs->count++;
        return 0;
    }
    free(probe.node);
    if (is_named || err->cause == ERROR_USAGE)
        return -1;
    if (search->left_out++ == 0)
        search->first_refusal = *err;
    return 0;
}

static int may_be_log(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && !glob_matches("*.html", entry->d_name) &&
           !is_ldms_companion(entry->d_name);
}

static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* The folders in a folder are searched only if it has no log itself. */
static int add_folder(struct search *search, const char *folder, int depth, struct error *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, may_be_log, by_bytes), status = 0;
    if (count < 0)
        return fail(err, "%s: cannot open: %s", folder, strerror(errno));
    size_t known = search->logs->count;
    for (int pass = 0; pass < 2 && search->logs->count == known; pass++) {
        for (int i = 0; i < count && status == 0; i++) {
            char *path = mem_format("%s%s%s", folder, glob_matches("*/", folder) ? "" : "/",
                                    entries[i]->d_name);
            struct stat file = {0};
            if (stat(path, &file) == 0 && pass == 0 && S_ISREG(file.st_mode) && file.st_size > 0)
                status = add_file(search, path, false, err);
            else if (pass == 1 && S_ISDIR(file.st_mode) && depth < DEEPEST_FOLDER)
                status = add_folder(search, path, depth + 1, err);
            free(path);
        }
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return status;
}

static int add_operand(struct search *search, const char *path, struct error *err)
{
    struct stat file;
    if (stat(path, &file) < 0 || !S_ISDIR(file.st_mode) || is_collectd_folder(path))
        return is_ldms_companion(path) ? 0 : add_file(search, path, true, err);
    size_t known = search->logs->count, left_out = search->left_out;
    if (add_folder(search, path, 0, err) < 0)
        return -1;
    if (search->logs->count > known)
        return 0;
    if (left_out == 0 && search->left_out > 0) {
        *err = search->first_refusal;
        return -1;
    }
    return fail(err, "%s: holds no file; name the folder that the logs are in", path);
}

static bool lacks_node(const struct log_file *file)
{
    return file->probe.kind != LOG_OF_EVENTS && !file->probe.node && !isnan(file->probe.span.start);
}

static bool differ_in_number(const char *path, const char *other)
{
    char *names[] = {source_name_of(path), source_name_of(other)};
    bool differ = !same_text(names[0], names[1]) && differ_only_in_digits(names[0], names[1]);
    free(names[0]);
    free(names[1]);
    return differ;
}

/* Files such as ipmi-n1 and ipmi-n2 that cover the same time are of two nodes. */
static bool names_tell_nodes(struct search *search)
{
    struct log_file *files = search->logs->files, *end = files + search->logs->count;
    for (const struct log_file *file = files; file < end; file++)
        if (file->probe.kind != LOG_OF_EVENTS &&
            (!lacks_node(file) || node_in_path(numbered_word, file->path, &(struct path_part){0},
                                               &(struct error){0}) < 0))
            return false;
    for (struct log_file *a = files; a + 1 < end; a++) {
        struct log_file *b = a + 1;
        if (!lacks_node(a) || !lacks_node(b) || !differ_in_number(a->path, b->path))
            continue;
        struct log_file *earlier = a->probe.span.start <= b->probe.span.start ? a : b;
        probe_to_end(earlier->path, &search->probing, &earlier->probe);
        if (earlier->probe.span.end > fmax(a->probe.span.start, b->probe.span.start))
            return true;
    }
    return false;
}

/* Files that name no node are those of the only node that the others name. */
static void share_node(struct log_set *logs)
{
    const char *node = NULL;
    for (const struct log_file *file = logs->files; file < logs->files + logs->count; file++) {
        if (node && file->probe.node && !same_text(node, file->probe.node))
            return;
        node = text_or(node, file->probe.node);
    }
    for (struct log_file *file = logs->files; file < logs->files + logs->count; file++)
        file->node = lacks_node(file) ? mem_strdup(node) : NULL;
}

/* Returns the base name without what rotation and compression add. The caller frees it. */
static char *log_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *name = mem_strdup(strcmp(path, "-") == 0 ? "stdin"
                            : slash && slash[1]    ? slash + 1
                                                   : path);
    static const char *const packings[] = {".gz", ".zst", ".xz", ".bz2", NULL};
    for (char *dot;
         (dot = strrchr(name, '.')) && dot > name &&
         (!dot[1 + strspn(dot + 1, "0123456789")] || text_index(packings, dot) != NOT_FOUND);)
        *dot = '\0';
    return name;
}

static bool is_same_source(const struct log_file *a, const struct log_file *b)
{
    if (a->probe.kind != b->probe.kind)
        return false;
    char *names[] = {log_name_of(a->path), log_name_of(b->path)};
    /* The files of two days may have other devices, and so other columns. */
    bool is_other_day = differ_only_in_digits(names[0], names[1]) &&
                        fabs(a->probe.span.start - b->probe.span.start) >= 3600;
    bool is_same = (a->probe.columns && a->probe.columns == b->probe.columns) ||
                   same_text(names[0], names[1]) || is_other_day;
    free(names[0]);
    free(names[1]);
    return is_same;
}

/* Rollovers, and files with the same columns, are one source. */
static int find_source(struct log_set *logs, struct log_file *file, struct error *err)
{
    char *name = NULL;
    if (logs->node_from && !(name = source_name_without_node(logs->node_from, file->path, err)))
        return -1;
    for (const struct log_file *other = logs->files; !name && other < file; other++) {
        if (is_same_source(other, file)) {
            file->source = other->source;
            return 0;
        }
    }
    if (!name) {
        name = log_name_of(file->path);
        char *dot = strchrnul(name + 1, '.'), mark = *dot;
        *dot = '\0';
        if (names_find(&logs->sources, name) != NOT_FOUND)
            *dot = mark;
        while ((dot = strchr(name, '.')))
            *dot = '_';
    }
    file->source = names_add(&logs->sources, name);
    free(name);
    return 0;
}

static int by_time(const void *left, const void *right)
{
    const struct log_file *a = left, *b = right;
    double starts[] = {fmax(a->probe.span.start, -INFINITY), fmax(b->probe.span.start, -INFINITY)};
    return starts[0] != starts[1] ? (starts[0] < starts[1] ? -1 : 1) : strverscmp(a->path, b->path);
}

int log_set_open(struct log_set *logs, const struct text_list *operands,
                 const struct read_options *reading, struct names *remarks, struct error *err)
{
    *logs = (struct log_set){.reading = reading, .node_from = reading->node_from};
    struct search search = {.logs = logs, .probing = *reading};
    search.probing.wide = true;
    for (size_t i = 0; i < max_size(operands->count, 1); i++)
        if (add_operand(&search, operands->count ? operands->items[i] : "-", err) < 0)
            return -1;
    if (search.left_out) {
        *strchrnul(search.first_refusal.message, ';') = '\0';
        char *remark = mem_format("Left out%s: %s", search.left_out > 1 ? ", with other files" : "",
                                  search.first_refusal.message);
        names_add(remarks, remark);
        free(remark);
    }
    if (!logs->node_from && names_tell_nodes(&search)) {
        logs->node_from = numbered_word;
        names_add(remarks, "The nodes' names are taken from the files'; --node-from says how.");
    } else if (!logs->node_from) {
        share_node(logs);
    }
    for (size_t i = 0; i < logs->count; i++)
        if (logs->files[i].probe.kind != LOG_OF_EVENTS &&
            find_source(logs, &logs->files[i], err) < 0)
            return -1;
    if (logs->count > 1)
        qsort(logs->files, logs->count, sizeof *logs->files, by_time);
    return 0;
}

void log_set_free(struct log_set *logs)
{
    for (struct log_file *file = logs->files; file != logs->files + logs->count; file++) {
        free(file->path);
        free(file->node);
        free(file->probe.node);
    }
    free(logs->files);
    names_free(&logs->sources);
}
