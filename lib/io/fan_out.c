#include "io/fan_out.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/clock.h"
#include "base/note.h"

/* A reader that is merely slow sets the pace, from this far behind. One that has stalled holds no
 * one up, and is cut off once it lacks the most. */
enum { CHUNK = 1 << 16, LEAD = 8 << 20, MOST_HELD = 64 << 20, STALL_SECONDS = 2 };

struct branch {
    const char *path;
    int fd;       /* -1 once it is closed */
    size_t taken; /* of the held bytes */
    double moved; /* when it last took some, or lacked none */
};

static void feed(struct branch *branch, const struct buf *held, bool has_ended, double now)
{
    size_t lack = held->length - branch->taken;
    ssize_t written = lack ? write(branch->fd, held->data + branch->taken, lack) : 0;
    bool has_gone = written < 0 && errno != EAGAIN && errno != EINTR;
    if (written >= 0) {
        branch->taken += (size_t)written;
        branch->moved = now;
    }
    if (lack > MOST_HELD)
        note("%s: its reader has stalled, and is cut off", branch->path);
    if (has_gone || lack > MOST_HELD || (has_ended && branch->taken == held->length)) {
        close(branch->fd);
        branch->fd = -1;
    }
}

static void drop_taken(struct buf *held, size_t taken, struct branch *branches, size_t count)
{
    if (taken == 0 || taken < held->length / 2)
        return;
    buf_drop_front(held, taken);
    for (size_t i = 0; i < count; i++)
        branches[i].taken -= taken;
}

/* `watched` has room for the branches and the input. */
static int copy(int from, struct branch *branches, struct pollfd *watched, size_t count,
                struct buf *held, struct error *err)
{
    for (bool has_ended = false;;) {
        double now = monotonic_seconds();
        size_t least = SIZE_MAX, least_moving = SIZE_MAX;
        for (size_t i = 0; i < count; i++) {
            struct branch *branch = &branches[i];
            if (branch->fd >= 0)
                feed(branch, held, has_ended, now);
            if (branch->fd >= 0)
                least = min_size(least, branch->taken);
            if (branch->fd >= 0 && now - branch->moved < STALL_SECONDS)
                least_moving = min_size(least_moving, branch->taken);
            watched[i] =
                (struct pollfd){branch->taken < held->length ? branch->fd : -1, POLLOUT, 0};
        }
        if (least == SIZE_MAX)
            return 0;
        bool reads = !has_ended && least_moving != SIZE_MAX && held->length - least_moving < LEAD;
        drop_taken(held, least, branches, count);
        watched[count] = (struct pollfd){reads ? from : -1, POLLIN, 0};
        if (poll(watched, count + 1, 1000 * STALL_SECONDS / 2) <= 0 || !watched[count].revents)
            continue;
        ssize_t length = read(from, buf_room(held, CHUNK), CHUNK);
        if (length < 0 && errno != EINTR && errno != EAGAIN)
            return fail(err, "stdin: cannot read: %s", strerror(errno));
        held->length += length > 0 ? (size_t)length : 0;
        has_ended = length == 0;
    }
}

int fan_out(int from, const struct text_list *paths, struct error *err)
{
    struct branch *branches = NEW(struct branch, paths->count);
    struct pollfd *watched = NEW(struct pollfd, paths->count + 1);
    struct buf held = {0};
    int status = 0;
    for (size_t i = 0; i < paths->count && status == 0; i++) {
        branches[i] = (struct branch){paths->items[i], open(paths->items[i], O_WRONLY), 0, 0};
        struct stat file;
        if (branches[i].fd < 0 || fstat(branches[i].fd, &file) < 0 || S_ISREG(file.st_mode))
            status = fail(err, "%s: %s", paths->items[i],
                          branches[i].fd < 0 ? strerror(errno) : "not a pipe; use tee for a file");
        fcntl(branches[i].fd, F_SETFL, O_NONBLOCK);
    }
    status = status < 0 ? -1 : copy(from, branches, watched, paths->count, &held, err);
    buf_free(&held);
    free(watched);
    free(branches);
    return status;
}
