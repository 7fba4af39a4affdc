#include "sampler/file_systems.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "sampler/kernel_files.h"
#include "sampler/mountinfo.h"
#include "sampler/watchdog.h"

/* A file server is not asked at each sample, as every node of the cluster would be asking. */
static const double remote_period = 10;

struct usage {
    struct statvfs size; /* zeroed if not known */
    bool has_failed;     /* its server has gone, and it says so at once */
};

struct file_systems {
    char *mountinfo;
    int changes; /* mountinfo, kept open because poll tells when the mounts have changed */
    struct buf text;
    struct mount_point *mounts;
    struct usage *usage;
    size_t count, local_count;
    struct names others; /* the paths of the mounts that are not measured */
    double remote_due;
    /* There are two, so that dead servers cannot use up the threads of the local disks. */
    struct watchdog *local, *remote;
};

struct file_systems *file_systems_new(const char *proc)
{
    struct file_systems *systems = NEW(struct file_systems, 1);
    systems->mountinfo = mem_format("%s/self/mountinfo", proc);
    systems->changes = open(systems->mountinfo, O_RDONLY | O_CLOEXEC);
    systems->local = watchdog_new();
    systems->remote = watchdog_new();
    return systems;
}

void file_systems_free(struct file_systems *systems)
{
    watchdog_free(systems->local);
    watchdog_free(systems->remote);
    if (systems->changes >= 0)
        close(systems->changes);
    buf_free(&systems->text);
    names_free(&systems->others);
    free(systems->mounts);
    free(systems->usage);
    free(systems->mountinfo);
    free(systems);
}

/* A remote file system keeps its last reading, so that mounts that come and go cost its server
 * nothing. */
static void list_mounts(struct file_systems *systems)
{
    struct file_systems old = *systems;
    struct names old_paths = {0};
    for (size_t k = 0; k < old.count; k++)
        names_add(&old_paths, old.mounts[k].path);
    systems->text = (struct buf){0};
    struct names all = {0}, measured = {0};
    size_t count =
        choose_mounts(read_text_file(&systems->text, systems->mountinfo), &systems->mounts, &all);
    systems->usage = NEW(struct usage, count);
    systems->count = count;
    systems->local_count = 0;
    for (const struct mount_point *mount = systems->mounts; mount < systems->mounts + count;
         mount++) {
        size_t k = names_find(&old_paths, mount->path);
        bool is_known = k != NOT_FOUND && same_text(old.mounts[k].device, mount->device);
        names_add(&measured, mount->path);
        systems->local_count += mount->kind != MOUNT_REMOTE;
        systems->usage[mount - systems->mounts] = is_known ? old.usage[k] : (struct usage){0};
    }
    systems->others = (struct names){0};
    for (size_t i = 0; i < all.count; i++)
        if (names_find(&measured, all.items[i]) == NOT_FOUND)
            names_add(&systems->others, all.items[i]);
    names_free(&all);
    names_free(&measured);
    names_free(&old.others);
    names_free(&old_paths);
    buf_free(&old.text);
    free(old.mounts);
    free(old.usage);
}

struct mount_range {
    const struct mount_point *mounts;
    struct usage *usage;
};

static void measure_one(void *context, size_t item, struct watched_thread *thread)
{
    struct mount_range *range = context;
    struct usage *usage = &range->usage[item];
    usage->has_failed = !watched_statvfs(thread, range->mounts[item].path, &usage->size) &&
                        (errno == EIO || errno == ESTALE || errno == ENOTCONN);
}

static void measure(struct file_systems *systems, struct watchdog *watchdog, size_t from, size_t to)
{
    struct mount_range range = {systems->mounts + from, systems->usage + from};
    memset(range.usage, 0, (to - from) * sizeof *range.usage);
    watchdog_for_each(watchdog, to - from, measure_one, &range);
}

/* A total of 0 means no limit, as with the inodes of btrfs. Some file servers give their count of
 * files as the total, with none free. */
static void add_usage(struct sample *sample, const struct mount_point *mount,
                      const struct usage *measured, bool is_stuck)
{
    const struct statvfs *usage = &measured->size;
    const char *path = mount->path;
    bool is_remote = mount->kind == MOUNT_REMOTE;
    uint64_t block = usage->f_frsize;
    uint64_t inodes = is_remote && usage->f_ffree == 0 ? 0 : usage->f_files;
    const struct {
        const char *metric;
        uint64_t value, total;
    } columns[] = {{"fs_size_bytes", usage->f_blocks * block, usage->f_blocks},
                   {"fs_free_bytes", usage->f_bfree * block, usage->f_blocks},
                   {"fs_available_bytes", usage->f_bavail * block, usage->f_blocks},
                   {"fs_inodes", inodes, inodes},
                   {"fs_free_inodes", usage->f_ffree, inodes}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        sample_add_count(sample, path, columns[i].metric, "fs",
                         columns[i].total ? columns[i].value : MISSING_COUNT);
    sample_add_count(sample, path, "fs_read_only", "fs", mount->is_read_only);
    sample_add_count(sample, path, "fs_hung", "fs", measured->has_failed || is_stuck);
    if (is_remote)
        sample_add_count(sample, path, "fs_remote", "fs", 1);
    else if (mount->is_read_only)
        sample_add_count(sample, path, "fs_locked", "fs", 1 + mount->is_mounted_writable);
}

double add_file_system_columns(struct sample *sample, struct file_systems *systems, double now)
{
    bool remote_is_due = now >= systems->remote_due;
    if (poll(&(struct pollfd){systems->changes, POLLPRI, 0}, 1, 0) > 0 || remote_is_due)
        list_mounts(systems);
    measure(systems, systems->local, 0, systems->local_count);
    if (remote_is_due) {
        measure(systems, systems->remote, systems->local_count, systems->count);
        systems->remote_due = now + remote_period;
    }
    double tmpfs_bytes = 0;
    for (size_t i = 0; i < systems->count; i++) {
        const struct statvfs *usage = &systems->usage[i].size;
        add_usage(sample, &systems->mounts[i], &systems->usage[i],
                  watchdog_is_stuck(i < systems->local_count ? systems->local : systems->remote,
                                    systems->mounts[i].path));
        if (systems->mounts[i].kind == MOUNT_TMPFS)
            tmpfs_bytes += (double)(usage->f_blocks - usage->f_bfree) * (double)usage->f_frsize;
    }
    for (size_t i = 0; i < systems->others.count; i++)
        sample_add_count(sample, systems->others.items[i], "fs_mounted", "fs", 1);
    return tmpfs_bytes;
}
