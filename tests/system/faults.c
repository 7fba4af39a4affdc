/* Preloaded into a tool, this brings about one fault, at the FAULT_AT-th call where it can happen.
 *
 * FAULT=memory or disk fails that call, and with FAULT_LASTS all later ones. FAULT=kill or
 * interrupt sends the signal just before it. With FAULT_NFS there are no nameless files. The file
 * that FAULT_MARK names is made when the fault happens. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(*-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,*-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static enum fault { NONE, MEMORY, DISK, KILL, INTERRUPT } fault;
static long fault_at;
static bool lasts, nfs;
static const char *mark;
static atomic_long calls;

__attribute__((constructor)) static void read_settings(void)
{
    static const char *const names[] = {"", "memory", "disk", "kill", "interrupt"};
    const char *name = getenv("FAULT"), *at = getenv("FAULT_AT");
    fault_at = at ? strtol(at, NULL, 10) : 0;
    lasts = getenv("FAULT_LASTS");
    nfs = getenv("FAULT_NFS");
    mark = getenv("FAULT_MARK");
    for (enum fault i = MEMORY; name && mark && i <= INTERRUPT; i++)
        if (strcmp(name, names[i]) == 0)
            fault = i;
}

static bool is_due(void)
{
    long call = ++calls;
    if (call == fault_at)
        syscall(SYS_close, syscall(SYS_openat, AT_FDCWD, mark, O_WRONLY | O_CREAT, 0666));
    return call == fault_at || (lasts && call > fault_at);
}

static bool memory_fails(void)
{
    if (fault != MEMORY || !is_due())
        return false;
    errno = ENOMEM;
    return true;
}

static bool disk_fails(void)
{
    if (fault < DISK || !is_due())
        return false;
    if (fault == DISK)
        errno = ENOSPC;
    else
        raise(fault == KILL ? SIGKILL : SIGINT);
    return fault == DISK;
}

void *malloc(size_t size)
{
    return memory_fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return memory_fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return memory_fails() ? NULL : __libc_realloc(old, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = memory_fails() ? NULL : __libc_memalign(alignment, size);
    return *memory ? 0 : ENOMEM;
}

int open(const char *path, int flags, ...)
{
    bool nameless = (flags & O_TMPFILE) == O_TMPFILE, creates = nameless || (flags & O_CREAT);
    va_list rest;
    va_start(rest, flags);
    int mode = creates ? va_arg(rest, int) : 0;
    va_end(rest);
    if (nameless && nfs) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return creates && disk_fails() ? -1 : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

/* A disk that fills takes a part of what it is given, and refuses the next call. */
ssize_t write(int fd, const void *bytes, size_t length)
{
    static atomic_bool is_full;
    if (fd == STDERR_FILENO || lseek(fd, 0, SEEK_CUR) < 0)
        return syscall(SYS_write, fd, bytes, length);
    if (atomic_exchange(&is_full, false)) {
        errno = ENOSPC;
        return -1;
    }
    if (!disk_fails())
        return syscall(SYS_write, fd, bytes, length);
    if (length < 2 || calls > fault_at)
        return -1;
    is_full = true;
    return syscall(SYS_write, fd, bytes, length / 2);
}

int fsync(int fd)
{
    (void)fd;
    return disk_fails() ? -1 : 0;
}

int linkat(int from_directory, const char *from, int to_directory, const char *to, int flags)
{
    return disk_fails() ? -1
                        : (int)syscall(SYS_linkat, from_directory, from, to_directory, to, flags);
}

int rename(const char *from, const char *to)
{
    return disk_fails() ? -1 : (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}
// NOLINTEND(*-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,*-inconsistent-declaration-parameter-name)
