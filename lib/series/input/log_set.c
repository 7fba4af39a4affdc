#include "series/input/log_set.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "collector/collectd/parser.h"
#include "collector/ldms/file_names.h"
#include "series/input/families.h"
#include "series/input/sources.h"
#include "stream/node_from.h"
#include "stream/source_name.h"

/* LDMS writes STORE/CONTAINER/SCHEMA. */
enum { DEEPEST_FOLDER = 2 };

struct search {
    struct log_set *logs;
    struct families families;
    bool has_one_operand;
    bool passes_over; /* the latest file, which is no flaw in a folder */
    size_t left_out;
    struct error first_refusal;
};

/* A file that the user names is refused here only if it must be sorted by its kind. Else the real
 * reading says what is wrong with it. */
static int look_into(struct search *search, struct log_file *file, bool is_operand,
                     struct error *err)
{
    bool (*is_event_log)(const char *) = search->logs->options.is_event_log;
    search->passes_over = false;
    bool sorts_all = search->logs->options.sorts_all, is_choosy = sorts_all || !is_operand;
    if (is_event_log && !file->probe.is_pipe && !is_collectd_folder(file->path) &&
        is_event_log(file->path))
        file->probe.kind = LOG_OF_EVENTS;
    if (file->probe.is_pipe || file->probe.kind == LOG_OF_EVENTS ||
        (!is_choosy && search->has_one_operand))
        return 0;
    struct opening opening = {0};
    int status =
        probe_file(probed_file_of(search->logs, file), sorts_all, &file->probe, &opening, err);
    if (status == 0 && sorts_all &&
        (opening.is_of_findings || (opening.is_of_spans && search->logs->options.takes_drains))) {
        file->probe.kind = opening.is_of_findings ? LOG_OF_FINDINGS : LOG_OF_DRAINS;
        names_free(&opening.metrics);
        return 0;
    }
    search->passes_over = opening.is_made_of_samples && !is_operand;
    if (search->passes_over)
        status = -1;
    else if (opening.is_of_states)
        file->probe.kind = LOG_OF_STATES;
    else if (opening.flaw && is_choosy)
        status = fail(err, "%s: %s", file->path, opening.flaw);
    else if (opening.is_empty && !is_operand && !sorts_all)
        status = fail(err, "%s: it has no rows", file->path);
    if (status == 0 || !is_choosy)
        file->family = families_add(&search->families, file, &opening.metrics);
    names_free(&opening.metrics);
    return is_choosy ? status : 0;
}

/* Standard input counts as one even if it is a file, as it has only one place to read from. */
static bool is_pipe(const char *path)
{
    struct stat found;
    return strcmp(path, "-") == 0 || (stat(path, &found) == 0 && !S_ISREG(found.st_mode) &&
                                      !S_ISDIR(found.st_mode) && !path_is_kmsg(path));
}

static void log_file_free(struct log_file *file)
{
    free(file->path);
    free(file->named_path);
    free(file->stem);
    free(file->log);
    free(file->probe.node);
}

static int add_file(struct search *search, const char *path, const char *source, bool is_operand,
                    struct error *err)
{
    struct log_set *logs = search->logs;
    struct log_file file = {.path = mem_strdup(path),
                            .stem = mem_strdup(source),
                            .named_path = source ? mem_format("%s=%s", source, path) : NULL,
                            .probe = {.span = {NAN, NAN}, .is_pipe = is_pipe(path)},
                            .order = logs->count};
    if (!source && logs->reading.node_from)
        file.stem = source_name_without_node(logs->reading.node_from, path, &(struct error){0});
    if (!file.stem)
        file.stem = source_name_of(strcmp(path, "-") == 0 ? "stdin" : path);
    name_log(&file);
    if (look_into(search, &file, is_operand, err) == 0) {
        RESERVE(logs->files, logs->capacity, logs->count + 1);
        logs->files[logs->count++] = file;
        return 0;
    }
    log_file_free(&file);
    if (search->passes_over)
        return 0;
    if (is_operand || err->cause == ERROR_USAGE)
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

/* The folders in a folder are searched only if it has no log itself. */
static int add_folder(struct search *search, const char *folder, const char *source, int depth,
                      struct error *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, may_be_log, versionsort), status = 0;
    if (count < 0)
        return fail(err, "%s: cannot open: %s", folder, strerror(errno));
    size_t known = search->logs->count;
    for (int pass = 0; pass < 2 && search->logs->count == known; pass++) {
        for (int i = 0; i < count && status == 0; i++) {
            char *path = mem_format("%s%s%s", folder, glob_matches("*/", folder) ? "" : "/",
                                    entries[i]->d_name);
            struct stat file = {0};
            if (stat(path, &file) == 0 && pass == 0 && S_ISREG(file.st_mode) && file.st_size > 0)
                status = add_file(search, path, source, false, err);
            else if (pass == 1 && S_ISDIR(file.st_mode) && depth < DEEPEST_FOLDER)
                status = add_folder(search, path, source, depth + 1, err);
            free(path);
        }
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return status;
}

static int add_path(struct search *search, const char *path, const char *source, struct error *err)
{
    struct stat file;
    if (stat(path, &file) < 0 || !S_ISDIR(file.st_mode) || is_collectd_folder(path))
        return !source && !search->has_one_operand && is_ldms_companion(path)
                   ? 0
                   : add_file(search, path, source, true, err);
    size_t known = search->logs->count, left_out = search->left_out;
    if (add_folder(search, path, source, 0, err) < 0)
        return -1;
    if (search->logs->count > known)
        return 0;
    if (left_out == 0 && search->left_out > 0) {
        *err = search->first_refusal;
        return -1;
    }
    return fail(err, "%s: holds no file; name the folder that the logs are in", path);
}

static void remark_on_refusals(struct search *search)
{
    *strchrnul(search->first_refusal.message, ';') = '\0';
    char *remark = mem_format("Left out%s: %s", search->left_out > 1 ? ", with other files" : "",
                              search->first_refusal.message);
    names_add(&search->logs->remarks, remark);
    free(remark);
}

int log_set_open(struct log_set *logs, const struct text_list *operands, struct log_options options,
                 struct error *err)
{
    *logs = (struct log_set){.options = options, .reading = *options.reading};
    logs->reading.wide = true;
    struct search search = {.logs = logs, .has_one_operand = operands->count <= 1};
    int status = 0;
    for (size_t i = 0; i < max_size(operands->count, 1) && status == 0; i++) {
        const char *path = "-";
        char *source = operands->count ? split_source_name(operands->items[i], &path) : NULL;
        status = add_path(&search, path, source, err);
        free(source);
    }
    families_free(&search.families);
    if (status == 0 && logs->count == 0)
        return fail_usage(err, "these files only describe LDMS's rows; name those too");
    if (status == 0 && search.left_out)
        remark_on_refusals(&search);
    if (status == 0)
        find_sources(logs);
    return status;
}

bool log_set_has_one_node(struct log_set *logs)
{
    const char *node = NULL;
    for (struct log_file *file = logs->files; file < logs->files + logs->count; file++) {
        if (file->probe.kind == LOG_OF_EVENTS)
            continue;
        probe_to_end(probed_file_of(logs, file), &file->probe);
        if (file->probe.has_several_nodes ||
            !same_text(text_or(node, file->probe.node), text_or(file->probe.node, node)))
            return false;
        node = text_or(node, file->probe.node);
    }
    return true;
}

void log_set_list_events(const struct log_set *logs, struct text_list *paths)
{
    for (const struct log_file *file = logs->files; file < logs->files + logs->count; file++)
        if (file->probe.kind == LOG_OF_EVENTS)
            list_add(paths, text_or(file->named_path, file->path));
}

bool log_set_has_pipe(const struct log_set *logs)
{
    for (size_t i = 0; i < logs->count; i++)
        if (logs->files[i].probe.is_pipe)
            return true;
    return false;
}

void log_set_free(struct log_set *logs)
{
    for (size_t i = 0; i < logs->count; i++)
        log_file_free(&logs->files[i]);
    free(logs->files);
    free(logs->only_node);
    names_free(&logs->sources);
    names_free(&logs->remarks);
}
