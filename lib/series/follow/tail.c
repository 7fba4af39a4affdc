#include "series/follow/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/limits.h"
#include "base/note.h"
#include "base/stop.h"
#include "collector/ldms/file_names.h"
#include "series/follow/ldms_store.h"
#include "text/number.h"

/* The file is polled, as a network file system sends no inotify events. */
enum { CHUNK_BYTES = 128 << 10, POLL_MS = 20, POLLS_PER_LISTING = 10, MARK_BYTES = 64 };

struct follower {
    char *stem, *path;
    int pipe[2], file;
    off_t offset;
    struct buf lines;      /* read and not yet passed on: the start of a line */
    char mark[MARK_BYTES]; /* the bytes before the offset, which change if the file is rewritten */
    size_t mark_length;
    struct buf header; /* of the HEADER file, as it was last passed on */
    bool skips_line;   /* the offset is within one */
    double backlog;
    bool once;
    pthread_t thread;
    bool failed;
    struct error error;
};

static bool write_to_pipe(struct follower *follower, const char *bytes, size_t length)
{
    while (length > 0 && !stop_requested()) {
        ssize_t written = write(follower->pipe[1], bytes, length);
        if (written < 0) {
            poll((struct pollfd[]){{follower->pipe[1], POLLOUT, 0}, {stop_descriptor(), POLLIN, 0}},
                 2, -1);
        } else {
            bytes += written;
            length -= (size_t)written;
        }
    }
    return length == 0;
}

/* Gives the first line of a file, without its line break. */
static struct buf first_line_of(int fd)
{
    struct buf line = {0};
    for (ssize_t got;
         line.length < MAX_LINE_BYTES &&
         (got = pread(fd, buf_room(&line, CHUNK_BYTES), CHUNK_BYTES, (off_t)line.length)) > 0;) {
        const char *end = memchr(line.data + line.length, '\n', (size_t)got);
        line.length = end ? (size_t)(end - line.data) : line.length + (size_t)got;
        if (end)
            break;
    }
    return line;
}

static size_t count_commas(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == ',';
    return count;
}

/* Passes on whole lines, after LDMS's separate header if that is new. A writer that restarts may
 * have rewritten it while rows of the old one were still unread, so it goes before the first that
 * fits. */
static void write_lines(struct follower *follower, const char *lines, size_t length)
{
    char *path = length ? ldms_header_path(follower->path) : NULL;
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    struct buf header = fd >= 0 ? first_line_of(fd) : (struct buf){0}, *known = &follower->header;
    const char *at = lines, *end = lines + length;
    if (header.length > 0 &&
        (header.length != known->length || memcmp(header.data, known->data, header.length) != 0)) {
        size_t commas = count_commas(header.data, header.length);
        for (const char *next; known->length > 0 && (next = memchr(at, '\n', (size_t)(end - at))) &&
                               count_commas(at, (size_t)(next - at)) != commas;)
            at = next + 1;
        write_to_pipe(follower, lines, (size_t)(at - lines));
        if (at < end) {
            write_to_pipe(follower, header.data, header.length);
            write_to_pipe(follower, "\n", 1);
            known->length = 0;
            buf_add(known, header.data, header.length);
        }
    }
    write_to_pipe(follower, at, (size_t)(end - at));
    if (fd >= 0)
        close(fd);
    buf_free(&header);
    free(path);
}

static void restart(struct follower *follower)
{
    if (follower->lines.length)
        note("%s: skipped: a last line that was never finished", follower->stem);
    follower->lines.length = follower->mark_length = 0;
    follower->offset = 0;
    follower->header.length = 0;
    follower->skips_line = false;
}

/* Takes ownership of the path. A file that has been removed meanwhile is no error. */
static int open_file(struct follower *follower, char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        int status = errno == ENOENT
                         ? 0
                         : fail(&follower->error, "%s: cannot open: %s", path, strerror(errno));
        free(path);
        return status;
    }
    if (follower->file >= 0)
        close(follower->file);
    free(follower->path);
    follower->path = path;
    follower->file = file;
    restart(follower);
    return 0;
}

static bool was_rewritten(const struct follower *follower)
{
    char found[MARK_BYTES];
    size_t length = follower->mark_length;
    ssize_t got = pread(follower->file, found, length, follower->offset - (off_t)length);
    return got >= 0 && ((size_t)got != length || memcmp(found, follower->mark, length) != 0);
}

/* Returns 1 if there was more to read. */
static int read_more(struct follower *follower)
{
    if (follower->file < 0)
        return 0;
    if (was_rewritten(follower)) {
        note("%s: was truncated; reading it from its start", follower->path);
        restart(follower);
    }
    struct buf *lines = &follower->lines;
    char *chunk = buf_room(lines, CHUNK_BYTES);
    ssize_t got = pread(follower->file, chunk, CHUNK_BYTES, follower->offset);
    if (got <= 0)
        return got == 0
                   ? 0
                   : fail(&follower->error, "%s: cannot read: %s", follower->path, strerror(errno));
    follower->offset += got;
    follower->mark_length = min_size((size_t)got, MARK_BYTES);
    memcpy(follower->mark, chunk + got - follower->mark_length, follower->mark_length);
    lines->length += (size_t)got;
    const char *last_break = memrchr(chunk, '\n', (size_t)got);
    size_t whole = last_break ? (size_t)(last_break - lines->data) + 1 : 0;
    /* After copytruncate, a writer that does not append leaves a hole before its next row. */
    size_t skipped = 0;
    while (skipped < lines->length && !lines->data[skipped])
        skipped++;
    if (follower->skips_line && whole > 0)
        skipped = (size_t)((char *)memchr(lines->data, '\n', whole) - lines->data) + 1;
    follower->skips_line &= whole == 0;
    write_lines(follower, lines->data + skipped, max_size(whole, skipped) - skipped);
    buf_drop_front(lines, max_size(whole, skipped));
    if (lines->length > MAX_LINE_BYTES)
        return fail(&follower->error, "%s: a line passes the limit of 64 MiB; is this CSV?",
                    follower->path);
    return 1;
}

/* Returns the path of a later rollover or of a new file under the same name, or NULL. logrotate
 * makes the new file before the writer has left the old one, so it counts only once it has
 * something. */
static char *find_successor(const struct follower *follower)
{
    struct stat opened, named;
    if (follower->file >= 0 && fstat(follower->file, &opened) == 0 &&
        stat(follower->path, &named) == 0 && opened.st_ino != named.st_ino && named.st_size > 0)
        return mem_strdup(follower->path);
    return store_next_file(follower->stem, follower->path);
}

/* The file's own header is still needed, if it has one. */
static void skip_backlog(struct follower *follower)
{
    struct stat file;
    if (follower->file < 0 || follower->backlog == 0 || fstat(follower->file, &file) < 0 ||
        (double)file.st_size <= follower->backlog)
        return;
    struct buf first = first_line_of(follower->file);
    if (first.length > 0 && !is_digit(*first.data)) {
        buf_add_char(&first, '\n');
        write_to_pipe(follower, first.data, first.length);
    }
    buf_free(&first);
    follower->offset = file.st_size - (off_t)follower->backlog;
    follower->skips_line = true;
}

static void *follow(void *argument)
{
    struct follower *follower = argument;
    skip_backlog(follower);
    int status = 0;
    for (unsigned idle = 0; status >= 0 && !stop_requested(); idle = status > 0 ? 0 : idle + 1) {
        if ((status = read_more(follower)) != 0)
            continue;
        char *successor = idle % POLLS_PER_LISTING == 0 ? find_successor(follower) : NULL;
        if (!successor && follower->once)
            break;
        if (!successor)
            poll(&(struct pollfd){stop_descriptor(), POLLIN, 0}, 1, POLL_MS);
        else if ((status = read_more(follower)) != 0) /* the old file's last rows came meanwhile */
            free(successor);
        else
            status = open_file(follower, successor) < 0 ? -1 : 1;
    }
    follower->failed = status < 0;
    if (follower->failed)
        stop_request();
    if (follower->once) {
        close(follower->pipe[1]);
        follower->pipe[1] = -1;
    }
    return NULL;
}

static void follower_free(struct follower *follower)
{
    for (int i = 0; i < 2; i++)
        close(follower->pipe[i]);
    close(follower->file);
    buf_free(&follower->lines);
    buf_free(&follower->header);
    free(follower->stem);
    free(follower->path);
    free(follower);
}

struct follower *follower_start(const char *stem, const struct follow_options *options,
                                struct error *err)
{
    struct follower *follower = NEW(struct follower, 1);
    *follower = (struct follower){.stem = mem_strdup(stem),
                                  .pipe = {-1, -1},
                                  .file = -1,
                                  .backlog = options->backlog,
                                  .once = options->once};
    char *first = options->from_newest ? store_newest_file(stem) : store_next_file(stem, NULL);
    if (!first)
        note("%s: waiting for its first file", stem);
    if (first && open_file(follower, first) < 0)
        *err = follower->error;
    else if (pipe2(follower->pipe, O_CLOEXEC | O_NONBLOCK) < 0 ||
             (errno = pthread_create(&follower->thread, NULL, follow, follower)))
        error_set(err, ERROR_DATA, "%s: cannot follow: %s", stem, strerror(errno));
    else
        return follower;
    follower_free(follower);
    return NULL;
}

int follower_descriptor(const struct follower *follower)
{
    return follower->pipe[0];
}

int follower_end(struct follower *follower, struct error *err)
{
    if (!follower)
        return 0;
    stop_request();
    pthread_join(follower->thread, NULL);
    int status = follower->failed ? -1 : 0;
    if (follower->failed)
        *err = follower->error;
    follower_free(follower);
    return status;
}
