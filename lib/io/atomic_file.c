#include "io/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cstring.h"
#include "base/mem.h"

/* A temporary name is the target's name plus a small number, and its writer holds a lock on the
 * file. A file left by a killed run can thus be found without listing the folder, and is recognised
 * by being unlocked. */
enum { SWEPT_NUMBERS = 8, MAX_NUMBERS = 10000 };

/* There are several, as a tool may write a report or a model beside its output. */
static _Atomic(const char *) names_to_remove[4];

static void swap_name_to_remove(const char *old, const char *new)
{
    for (size_t i = 0; i < COUNT_OF(names_to_remove); i++)
        if (atomic_compare_exchange_strong(&names_to_remove[i], &(const char *){old}, new))
            return;
}

void atomic_file_abandon(void)
{
    for (size_t i = 0; i < COUNT_OF(names_to_remove); i++) {
        const char *name = names_to_remove[i];
        if (name)
            unlink(name);
    }
}

static char *temporary_name(const char *target, unsigned number)
{
    return mem_format("%s.vitals-%u.tmp", target, number);
}

static bool is_name_of(const char *name, int fd)
{
    struct stat named, held;
    return lstat(name, &named) == 0 && fstat(fd, &held) == 0 && named.st_dev == held.st_dev &&
           named.st_ino == held.st_ino;
}

/* Takes the lock. On a file system without locks, this always succeeds. */
static bool try_lock(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* The lock is on a file beside it, as the file itself is replaced. Where that cannot be made, the
 * replacement will fail and say why. */
int file_claim_take(struct file_claim *claim, const char *path, struct error *err)
{
    char *target = realpath(path, NULL),
         *name = mem_format("%s.vitals.lock", text_or(target, path));
    free(target);
    for (int fd; (fd = open(name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) >= 0;
         close(fd)) {
        if (!try_lock(fd)) {
            close(fd);
            free(name);
            return fail(err, "%s: another run is using it; give each run a file of its own", path);
        }
        if (is_name_of(name, fd)) {
            *claim = (struct file_claim){name, fd};
            swap_name_to_remove(NULL, name);
            return 0;
        }
    }
    free(name);
    return 0;
}

void file_claim_release(struct file_claim *claim)
{
    if (claim->lock_name) {
        swap_name_to_remove(claim->lock_name, NULL);
        unlink(claim->lock_name);
        close(claim->fd);
    }
    free(claim->lock_name);
    *claim = (struct file_claim){0};
}

static void remove_leftovers(const char *target)
{
    for (unsigned number = 0; number < SWEPT_NUMBERS; number++) {
        char *name = temporary_name(target, number);
        int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
        int fd = open(name, O_WRONLY | flags); /* as NFS demands for this lock */
        if (fd < 0 && errno == EACCES)
            fd = open(name, O_RDONLY | flags);
        if (fd >= 0 && try_lock(fd) && is_name_of(name, fd))
            unlink(name);
        if (fd >= 0)
            close(fd);
        free(name);
    }
}

/* Tries each temporary name in turn. `claim` fails with EEXIST if the name is in use. */
static int name_temporary(struct atomic_file *file,
                          int (*claim)(struct atomic_file *file, const char *name))
{
    for (unsigned number = 0; number < MAX_NUMBERS; number++) {
        char *name = temporary_name(file->target, number);
        if (claim(file, name) == 0) {
            file->temporary = name;
            swap_name_to_remove(NULL, name);
            return 0;
        }
        int cause = errno;
        free(name);
        if ((errno = cause) != EEXIST)
            break;
    }
    return -1;
}

static int claim_by_creating(struct atomic_file *file, const char *name)
{
    if ((file->fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0)
        return -1;
    if (try_lock(file->fd) && is_name_of(name, file->fd))
        return 0;
    close(file->fd); /* another run took it for a leftover */
    file->fd = -1;
    errno = EEXIST;
    return -1;
}

static int claim_by_linking(struct atomic_file *file, const char *name)
{
    char self[64];
    snprintf(self, sizeof self, "/proc/thread-self/fd/%d", file->fd);
    flock(file->fd, LOCK_EX | LOCK_NB);
    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static void forget_temporary(struct atomic_file *file)
{
    swap_name_to_remove(file->temporary, NULL);
    free(file->temporary);
    file->temporary = NULL;
}

static int open_directory_of(const char *path, int flags)
{
    char *copy = mem_strdup(path);
    int fd = open(dirname(copy), flags | O_CLOEXEC, 0666);
    free(copy);
    return fd;
}

static void open_beside_target(struct atomic_file *file)
{
    /* A nameless file leaves nothing behind even after kill -9. Naming it later takes /proc. */
    if (access("/proc/thread-self/fd", X_OK) == 0)
        file->fd = open_directory_of(file->target, O_TMPFILE | O_WRONLY);
    if (file->fd < 0)
        name_temporary(file, claim_by_creating);
}

/* Only root can change a file's owner, so a refusal is not an error. */
static void copy_permissions(int fd, const struct stat *old)
{
    if (fchown(fd, old->st_uid, old->st_gid) < 0)
        (void)!fchown(fd, (uid_t)-1, old->st_gid);
    fchmod(fd, old->st_mode & 0777);
}

int atomic_file_open(struct atomic_file *file, const char *path, struct error *err)
{
    *file = (struct atomic_file){.fd = -1};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        file->fd = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        char *resolved = realpath(path, NULL); /* replace what a link names, not the link */
        file->target = resolved ? resolved : mem_strdup(path);
        remove_leftovers(file->target);
        open_beside_target(file);
        if (file->fd >= 0 && exists)
            copy_permissions(file->fd, &old);
    }
    if (file->fd >= 0)
        return 0;
    error_set(err, ERROR_DATA, "%s: cannot write: %s", path, strerror(errno));
    atomic_file_close(file);
    return -1;
}

static int rename_to_target(struct atomic_file *file, struct error *err)
{
    if (fsync(file->fd) < 0 || (!file->temporary && name_temporary(file, claim_by_linking) < 0))
        return fail(err, "%s: cannot write: %s", file->target, strerror(errno));
    if (!is_name_of(file->temporary, file->fd)) {
        forget_temporary(file);
        return fail(err, "%s: its temporary file was removed; let one run write it at a time",
                    file->target);
    }
    if (rename(file->temporary, file->target) < 0)
        return fail(err, "%s: cannot write: %s", file->target, strerror(errno));
    forget_temporary(file);
    return 0;
}

int atomic_file_commit(struct atomic_file *file, struct error *err)
{
    if (!file->target)
        return 0;
    int directory = open_directory_of(file->target, O_RDONLY | O_DIRECTORY);
    int status = rename_to_target(file, err);
    if (directory >= 0) {
        fsync(directory);
        close(directory);
    }
    return status;
}

void atomic_file_close(struct atomic_file *file)
{
    if (file->temporary) {
        if (is_name_of(file->temporary, file->fd))
            unlink(file->temporary);
        forget_temporary(file);
    }
    if (file->fd >= 0)
        close(file->fd);
    free(file->target);
    *file = (struct atomic_file){.fd = -1};
}

int open_scratch_file(struct error *err)
{
    const char *directory = getenv("TMPDIR");
    if (!directory || !*directory)
        directory = "/tmp";
    int fd = open(directory, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;
    char *path = mem_format("%s/vitals.XXXXXX", directory);
    fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        error_set(err, ERROR_DATA, "%s: cannot make a temporary file: %s; set TMPDIR", directory,
                  strerror(errno));
    else
        unlink(path);
    free(path);
    return fd;
}
