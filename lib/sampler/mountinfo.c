#include "sampler/mountinfo.h"

#include "base/text_list.h"
#include "sampler/kernel_files.h"

static const char *const pseudo_types[] = {
    "autofs",     "binfmt_misc", "bpf",      "cgroup",    "cgroup2", "configfs",
    "debugfs",    "devpts",      "devtmpfs", "efivarfs",  "erofs",   "fuse.gvfsd-fuse",
    "fuse.lxcfs", "fuse.portal", "fusectl",  "hugetlbfs", "iso9660", "mqueue",
    "nfsd",       "nsfs",        "proc",     "pstore",    "ramfs",   "rpc_pipefs",
    "securityfs", "selinuxfs",   "squashfs", "sysfs",     "tracefs", NULL};
static const char *const disk_types[] = {"bcachefs", "btrfs", "exfat", "ext2",  "ext3",
                                         "ext4",     "f2fs",  "jfs",   "ntfs3", "overlay",
                                         "rootfs",   "vfat",  "xfs",   "zfs",   NULL};
static const char *const ignored_paths[] = {"/dev",
                                            "/proc/*",
                                            "/sys/*",
                                            "/run/user/*",
                                            "/run/credentials/*",
                                            "/run/containerd/*",
                                            "/run/docker/*",
                                            "/run/snapd/*",
                                            "/var/lib/docker/*",
                                            "/var/lib/containers/*",
                                            "/var/lib/kubelet/*",
                                            NULL};

struct entry {
    const char *device, *type;
    char *path;
    bool is_writable, is_mounted_writable, is_hidden;
};

/* The kernel writes a blank, a line end or a backslash in a path as three octal digits. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *at = path; *at; to++) {
        bool is_escape = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        *to = (char)(is_escape ? (at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0') : *at);
        at += is_escape ? 4 : 1;
    }
    *to = '\0';
    return path;
}

/* The file system's own options count, and not the mount's: a sandboxed service sees read-only
 * mounts of file systems that others fill. The source before them may be empty. */
static bool parse_entry(char *line, struct entry *entry)
{
    char *words[6], *rest = strstr(line, " - ");
    if (!rest)
        return false;
    *rest = '\0';
    rest += 3;
    const char *type = strsep(&rest, " ");
    strsep(&rest, " ");
    if (!rest || first_words(line, words, COUNT_OF(words)) < COUNT_OF(words))
        return false;
    /* After an error, newer kernels leave ext4 as rw, and add this option. */
    bool is_writable = strncmp(rest, "rw", 2) == 0 && !strstr(rest, ",emergency_ro");
    *entry = (struct entry){
        words[2], type, unescape(words[4]), is_writable, strncmp(words[5], "rw", 2) == 0, false};
    return true;
}

static bool is_within_any(const char *path, const struct text_list *directories)
{
    for (size_t i = 0; i < directories->count; i++) {
        size_t length = strlen(directories->items[i]);
        if (strncmp(path, directories->items[i], length) == 0 &&
            (!path[length] || path[length] == '/'))
            return true;
    }
    return false;
}

/* An overlay reports the space of the file system below it, which is listed itself unless the
 * overlay is our root. */
static bool can_fill(const struct entry *entry)
{
    return text_index(pseudo_types, entry->type) == NOT_FOUND &&
           (!same_text(entry->type, "overlay") || same_text(entry->path, "/")) &&
           !matches_any(ignored_paths, entry->path);
}

static enum mount_kind kind_of(const char *type)
{
    if (same_text(type, "tmpfs"))
        return MOUNT_TMPFS;
    return text_index(disk_types, type) == NOT_FOUND ? MOUNT_REMOTE : MOUNT_DISK;
}

/* Keeps the entries that can fill and that no later mount on the same path hides. */
static size_t keep_wanted(struct entry *entries, size_t count)
{
    struct text_list automounted = {0};
    struct names paths = {0};
    for (size_t i = count; i-- > 0;) {
        if (same_text(entries[i].type, "autofs"))
            list_add(&automounted, entries[i].path);
        size_t known = paths.count;
        entries[i].is_hidden = names_add(&paths, entries[i].path) < known;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!entries[i].is_hidden && can_fill(&entries[i]) &&
            !is_within_any(entries[i].path, &automounted))
            entries[kept++] = entries[i];
    free(automounted.items);
    names_free(&paths);
    return kept;
}

const char *find_mount(char *text, uint64_t id)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        struct entry entry;
        if (leading_count(line) == id && parse_entry(line, &entry))
            return entry.path;
    }
    return NULL;
}

static void list_paths(const struct entry *entries, size_t count, struct names *paths)
{
    static const char *const of_system[] = {"/proc", "/sys", "/dev/*", "/run/*", "/snap/*", NULL};
    struct text_list automounted = {0};
    for (const struct entry *entry = entries; entry != entries + count; entry++) {
        if (!matches_any(ignored_paths, entry->path) && !matches_any(of_system, entry->path) &&
            !is_within_any(entry->path, &automounted))
            names_add(paths, entry->path);
        if (same_text(entry->type, "autofs"))
            list_add(&automounted, entry->path);
    }
    free(automounted.items);
}

size_t choose_mounts(char *text, struct mount_point **mounts, struct names *paths)
{
    struct entry *entries = NULL;
    size_t count = 0, capacity = 0;
    while (text) {
        RESERVE(entries, capacity, count + 1);
        count += parse_entry(strsep(&text, "\n"), &entries[count]);
    }
    list_paths(entries, count, paths);
    count = keep_wanted(entries, count);
    struct mount_point *chosen = *mounts = NEW(struct mount_point, count);
    struct names devices = {0};
    for (int wants_remote = 0; wants_remote < 2; wants_remote++) {
        for (size_t i = 0; i < count; i++) {
            enum mount_kind kind = kind_of(entries[i].type);
            if ((kind == MOUNT_REMOTE) != wants_remote)
                continue;
            size_t known = devices.count, place = names_add(&devices, entries[i].device);
            if (place == known || strlen(entries[i].path) < strlen(chosen[place].path))
                chosen[place] =
                    (struct mount_point){entries[i].path, entries[i].device, kind,
                                         !entries[i].is_writable, entries[i].is_mounted_writable};
        }
    }
    count = devices.count;
    names_free(&devices);
    free(entries);
    return count;
}
