#include "history/prune.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "history/history_file.h"

struct stored {
    const char *name;
    double bytes, changed;
    bool is_newest;
};

static int is_segment(const struct dirent *entry)
{
    return history_file_name_length(entry->d_name) > 0;
}

static int by_age(const void *left, const void *right)
{
    const struct stored *a = left, *b = right;
    return ORDER(a->changed, b->changed) ?: strcmp(a->name, b->name);
}

/* The entries are in order of name, and so of time. */
static size_t list_files(int folder, struct dirent **entries, size_t count, struct stored *files)
{
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct stat file;
        if (fstatat(folder, name, &file, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISREG(file.st_mode))
            continue;
        bool is_newest = i + 1 == count || strncmp(name, entries[i + 1]->d_name,
                                                   history_file_name_length(name) + 1) != 0;
        files[listed++] =
            (struct stored){name, (double)file.st_size, (double)file.st_mtime, is_newest};
    }
    return listed;
}

void prune_history(const char *path, double bytes, double seconds)
{
    struct dirent **entries = NULL;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    int found = scandirat(folder, ".", &entries, is_segment, alphasort);
    size_t count = found < 0 ? 0 : (size_t)found;
    struct stored *files = NEW(struct stored, count + 1);
    size_t listed = list_files(folder, entries, count, files);
    qsort(files, listed, sizeof *files, by_age);
    double total = 0, oldest = unix_seconds() - seconds - 1;
    for (size_t i = 0; i < listed; i++)
        total += files[i].bytes;
    for (const struct stored *file = files; file < files + listed; file++)
        if ((file->changed < oldest || (total > bytes && !file->is_newest)) &&
            unlinkat(folder, file->name, 0) == 0)
            total -= file->bytes;
    while (count > 0)
        free(entries[--count]);
    free(entries);
    free(files);
    close(folder);
}
