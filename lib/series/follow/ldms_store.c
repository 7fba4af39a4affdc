#include "series/follow/ldms_store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "collector/ldms/file_names.h"
#include "text/number.h"

static int is_data(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && entry->d_type != DT_DIR && !is_ldms_companion(entry->d_name);
}

static void free_entries(struct dirent **entries, int count)
{
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && !is_ldms_companion(entry->d_name);
}

/* A file that is empty or cannot be read yet may turn out to hold rows. */
static bool may_hold_rows(const char *path)
{
    char start[4096], *header = ldms_header_path(path);
    int fd = header ? -1 : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, start, sizeof start - 1);
    if (fd >= 0)
        close(fd);
    free(header);
    start[got > 0 ? got : 0] = '\0';
    start[strcspn(start, "\n")] = '\0';
    bool names_time =
        strcasestr(start, "time") || strcasestr(start, "date") || strcasestr(start, "epoch");
    return got <= 0 || !*start || (strpbrk(start, ",;\t") && (names_time || is_digit(*start)));
}

/* logrotate's dateext gives names such as meminfo-20260301. */
static bool is_dated_copy(const char *stem)
{
    return glob_matches("*-20[0-9][0-9][01][0-9][0-3][0-9]*", strrchr(stem, '/'));
}

static int add_sources(const char *directory, bool descends, struct names *stems, struct error *err)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, is_visible, versionsort), status = 0;
    if (count < 0)
        return fail(err, "%s: cannot list: %s", directory, strerror(errno));
    size_t known = stems->count;
    for (int of_folders = 0; of_folders <= descends && stems->count == known; of_folders++) {
        for (int i = 0; i < count && status == 0; i++) {
            char *path = mem_format("%s/%s", directory, entries[i]->d_name);
            char *stem = mem_text(path, (size_t)(ldms_suffix(path) - path));
            struct stat file;
            bool is_folder = stat(path, &file) == 0 && S_ISDIR(file.st_mode);
            char *newest =
                is_folder || of_folders || is_dated_copy(stem) ? NULL : store_newest_file(stem);
            if (is_folder && of_folders)
                status = add_sources(path, false, stems, err);
            else if (newest && may_hold_rows(newest))
                names_add(stems, stem);
            free(newest);
            free(stem);
            free(path);
        }
    }
    free_entries(entries, count);
    return status;
}

int store_sources(const char *directory, struct names *stems, struct error *err)
{
    size_t known = stems->count;
    if (add_sources(directory, true, stems, err) < 0)
        return -1;
    return stems->count > known
               ? 0
               : fail(err, "%s: holds no file yet; name each source, as in %s/meminfo", directory,
                      directory);
}

/* LDMS's rollovers end in the Unix time, and follow the plain file. logrotate's copies end in a
 * smaller number, and come before it. */
static bool is_file_of(const char *name, const char *base, bool has_plain_file)
{
    enum { DIGITS_OF_TIME = 9 };
    size_t length = strlen(base);
    if (strncmp(name, base, length) != 0)
        return false;
    const char *rest = name + length;
    size_t digits = *rest == '.' ? strspn(rest + 1, "0123456789") : 0;
    return !*rest || (digits >= (has_plain_file ? DIGITS_OF_TIME : 1) && !rest[1 + digits]);
}

static char *find_file(const char *stem, const char *current, bool takes_last)
{
    const char *slash = strrchr(stem, '/');
    size_t prefix = slash ? (size_t)(slash - stem) + 1 : 0;
    char *directory = mem_format("%.*s.", (int)prefix, stem), *next = NULL;
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, is_data, NULL);
    bool has_plain_file = same_text(current, stem) || access(stem, F_OK) == 0;
    /* A watch that began between a rotation and the new file has opened the copy. */
    if (current && !is_file_of(current + prefix, stem + prefix, has_plain_file))
        current = NULL;
    const char *best = NULL;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (is_file_of(name, stem + prefix, has_plain_file) &&
            (!current || strverscmp(name, current + prefix) > 0) &&
            (!best || (strverscmp(name, best) > 0) == takes_last))
            best = name;
    }
    if (best)
        next = mem_format("%.*s%s", (int)prefix, stem, best);
    free_entries(entries, count);
    free(directory);
    return next;
}

char *store_next_file(const char *stem, const char *current)
{
    return find_file(stem, current, false);
}

char *store_newest_file(const char *stem)
{
    return find_file(stem, NULL, true);
}
