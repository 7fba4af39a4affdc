#include "collector/sysstat/sa_file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/note.h"

/* sadf's standard input, output and error are files in memory, in this order. */
enum { STREAMS = 3 };

bool starts_as_sa_file(const struct input *in)
{
    return input_available(in) >= 2 && memcmp(input_bytes(in), "\x96\xd5", 2) == 0;
}

/* sadf seeks, so it cannot read a pipe, and the input may also have been compressed. */
static int copy_input(struct input *in, int fd, struct error *err)
{
    enum read_status status = READ_OK;
    while (status == READ_OK) {
        ssize_t written = write(fd, input_bytes(in), input_available(in));
        if (written < 0)
            return fail(err, "%s: cannot copy it for sadf: %s", in->name, strerror(errno));
        in->taken += (size_t)written;
        if (input_available(in) == 0)
            status = input_fill(in, true, err);
    }
    return status == READ_END ? 0 : -1;
}

/* Gives its exit status. */
static int run_sadf(const char *name, const char *const *arguments, const int fds[STREAMS],
                    int *status, struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, fds[i], i);
    pid_t child;
    int spawn_error =
        posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (spawn_error)
        return fail(err,
                    "%s: this is a binary file of sysstat, and sadf cannot be run: %s; install "
                    "sysstat, or give the output of sadf -d FILE -- -A",
                    name, strerror(spawn_error));
    while (waitpid(child, status, 0) < 0 && errno == EINTR)
        continue;
    return 0;
}

static bool make_empty(int fd)
{
    return ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0;
}

/* Replaces a file of an older sysstat by one in the present format, and returns whether it has. */
static bool upgrade(const char *name, int fds[STREAMS])
{
    static const char *const arguments[] = {"sadf", "-c", "/dev/stdin", NULL};
    int status = 0, quiet = open("/dev/null", O_WRONLY | O_CLOEXEC), old = fds[STDIN_FILENO];
    bool has_run = quiet >= 0 && run_sadf(name, arguments, (int[]){old, fds[STDOUT_FILENO], quiet},
                                          &status, &(struct error){0}) == 0;
    if (quiet >= 0)
        close(quiet);
    if (!has_run || status != 0 || lseek(fds[STDOUT_FILENO], 0, SEEK_END) == 0) {
        make_empty(fds[STDOUT_FILENO]);
        return false;
    }
    fds[STDIN_FILENO] = fds[STDOUT_FILENO];
    fds[STDOUT_FILENO] = old;
    return make_empty(old) && make_empty(fds[STDERR_FILENO]);
}

static int convert(const char *name, int fds[STREAMS], bool salvage, struct error *err)
{
    static const char *const arguments[] = {"sadf", "-d", "/dev/stdin", "--",
                                            "-A",   "-F", "MOUNT",      NULL};
    int status = 0;
    if (run_sadf(name, arguments, fds, &status, err) < 0 ||
        (status != 0 && lseek(fds[STDOUT_FILENO], 0, SEEK_END) == 0 && upgrade(name, fds) &&
         run_sadf(name, arguments, fds, &status, err) < 0))
        return -1;
    bool has_output = lseek(fds[STDOUT_FILENO], 0, SEEK_END) > 0;
    if (status == 0)
        return has_output
                   ? 0
                   : fail(err, "%s: sadf finds no interval in it; it needs two samples", name);
    char said[256] = "";
    if (pread(fds[STDERR_FILENO], said, sizeof said - 1, 0) <= 0)
        snprintf(said, sizeof said, "it gave no reason");
    *strchrnul(said, '\n') = '\0';
    if (!salvage || !has_output)
        return fail(err, "%s: sadf cannot read this binary file of sysstat: %s; %s", name, said,
                    has_output ? "tscat --salvage keeps its whole rows"
                               : "run sadf -d FILE -- -A where it was written");
    note("%s: sadf: %s; kept the rows before that", name, said);
    return 0;
}

int sa_file_convert(struct input *in, bool salvage, struct error *err)
{
    const char *name = in->name;
    int fds[STREAMS], status = 0;
    for (int i = 0; i < STREAMS; i++)
        if ((fds[i] = memfd_create("sadf", MFD_CLOEXEC)) < 0)
            status = fail(err, "%s: cannot make a file for sadf: %s", name, strerror(errno));
    if (status == 0)
        status = copy_input(in, fds[STDIN_FILENO], err) < 0 ? -1 : convert(name, fds, salvage, err);
    for (int i = 0; i < STREAMS; i++)
        if (fds[i] >= 0 && (i != STDOUT_FILENO || status < 0))
            close(fds[i]);
    if (status < 0)
        return -1;
    lseek(fds[STDOUT_FILENO], 0, SEEK_SET);
    input_close(in);
    input_attach(in, fds[STDOUT_FILENO], name);
    in->owns_fd = true;
    return 0;
}
