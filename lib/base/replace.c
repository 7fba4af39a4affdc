#include "base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"

static _Atomic(const char *) name_to_remove;

void replacement_abandon(void)
{
    const char *name = name_to_remove;
    if (name)
        unlink(name);
}

static void name_temporary(struct replacement *file)
{
    file->temporary = mem_format("%s.%ld.tmp", file->target, (long)getpid());
    unlink(file->temporary);
    name_to_remove = file->temporary;
}

static void forget_temporary(struct replacement *file)
{
    name_to_remove = NULL;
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

static void open_beside_target(struct replacement *file)
{
    /* A nameless file leaves nothing behind even after kill -9. Naming it later takes /proc. */
    if (access("/proc/self/fd", X_OK) == 0)
        file->fd = open_directory_of(file->target, O_TMPFILE | O_WRONLY);
    if (file->fd < 0) {
        name_temporary(file);
        file->fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
}

int replacement_open(struct replacement *file, const char *path, struct error *err)
{
    *file = (struct replacement){.fd = -1};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        file->fd = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        char *resolved = realpath(path, NULL); /* replace what a link names, not the link */
        file->target = resolved ? resolved : mem_strdup(path);
        open_beside_target(file);
        if (file->fd >= 0 && exists)
            fchmod(file->fd, old.st_mode & 0777);
    }
    if (file->fd >= 0)
        return 0;
    error_set(err, ERROR_DATA, "%s: cannot write: %s", path, strerror(errno));
    replacement_close(file);
    return -1;
}

static int link_temporary(struct replacement *file)
{
    char self[64];
    snprintf(self, sizeof self, "/proc/self/fd/%d", file->fd);
    name_temporary(file);
    return linkat(AT_FDCWD, self, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW);
}

int replacement_commit(struct replacement *file, struct error *err)
{
    if (!file->target)
        return 0;
    if (fsync(file->fd) < 0 || (!file->temporary && link_temporary(file) < 0) ||
        rename(file->temporary, file->target) < 0)
        return fail(err, "%s: cannot write: %s", file->target, strerror(errno));
    forget_temporary(file);
    int directory = open_directory_of(file->target, O_RDONLY | O_DIRECTORY);
    if (directory >= 0) {
        fsync(directory);
        close(directory);
    }
    return 0;
}

void replacement_close(struct replacement *file)
{
    if (file->fd >= 0)
        close(file->fd);
    if (file->temporary) {
        unlink(file->temporary);
        forget_temporary(file);
    }
    free(file->target);
    *file = (struct replacement){.fd = -1};
}

int open_scratch_file(struct error *err)
{
    const char *directory = getenv("TMPDIR");
    if (!directory || !*directory)
        directory = "/tmp";
    char *path = mem_format("%s/vitals.XXXXXX", directory);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        error_set(err, ERROR_DATA, "%s: cannot make a temporary file: %s; set TMPDIR", directory,
                  strerror(errno));
    else
        unlink(path);
    free(path);
    return fd;
}
