#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/stop.h"

enum { CHUNK_BYTES = 128 << 10, PIPE_BYTES = 1 << 20, MAGIC_BYTES = 4 };
enum { LEAST_VIEW_BYTES = 4 << 20, RELEASE_BYTES = 2 << 20 };

void widen_pipe(int fd)
{
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
}

void input_attach(struct input *in, int fd, const char *name)
{
    *in = (struct input){.name = name, .fd = fd};
    buf_room(&in->data, 1);
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        in->size = (uint64_t)status.st_size;
    } else {
        in->live = true;
        widen_pipe(fd);
    }
}

int input_open(struct input *in, const char *path, struct error *err)
{
    if (strcmp(path, "-") == 0) {
        input_attach(in, STDIN_FILENO, "stdin");
        return 0;
    }
    /* Without O_NONBLOCK, opening a FIFO would wait for its writer. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return fail(err, "%s: cannot open: %s", path, strerror(errno));
    input_attach(in, fd, path);
    in->owns_fd = true;
    return 0;
}

void input_close(struct input *in)
{
    if (in->owns_fd)
        close(in->fd);
    buf_free(&in->data);
    buf_free(&in->raw);
    ZSTD_freeDCtx(in->zstd);
    *in = (struct input){0};
}

static enum read_status await_bytes(struct input *in, bool wait)
{
    for (;;) {
        struct pollfd watched[] = {{in->fd, POLLIN, 0}, {stop_descriptor(), POLLIN, 0}};
        int timeout_ms = -1;
        bool stopping = stop_requested();
        if (stopping) {
            if (in->stop_deadline == 0)
                in->stop_deadline = monotonic_seconds() + in->stop_patience;
            timeout_ms = (int)((in->stop_deadline - monotonic_seconds()) * 1000);
            if (timeout_ms <= 0) {
                in->ended = in->stopped = true;
                return READ_END;
            }
        }
        int ready = poll(watched, stopping ? 1 : 2, wait ? timeout_ms : 0);
        if (watched[0].revents || (ready < 0 && errno != EINTR))
            return READ_OK;
        if (ready == 0 && !wait)
            return READ_WOULD_BLOCK;
    }
}

static enum read_status read_chunk(struct input *in, struct buf *to, bool wait, struct error *err)
{
    while (!in->ended) {
        if (in->live) {
            enum read_status status = await_bytes(in, wait);
            if (status != READ_OK)
                return status;
        } else if (stop_requested()) {
            return fail(err, "%s: interrupted before its end", in->name);
        }
        ssize_t got = read(in->fd, buf_room(to, CHUNK_BYTES), CHUNK_BYTES);
        if (got > 0) {
            to->length += (size_t)got;
            in->bytes_read += (uint64_t)got;
            return READ_OK;
        }
        if (got == 0)
            in->ended = true;
        else if (errno != EINTR && errno != EAGAIN)
            return fail(err, "%s: cannot read: %s", in->name, strerror(errno));
    }
    return READ_END;
}

static enum read_status read_raw(struct input *in, bool wait, struct error *err)
{
    buf_drop_front(&in->raw, in->raw_taken);
    in->raw_taken = 0;
    return read_chunk(in, &in->raw, wait, err);
}

/* Whether the bytes, however few, agree with the start of a zstd frame or a skippable one. */
static bool may_be_zstd(const char *bytes, size_t length)
{
    length = min_size(length, MAGIC_BYTES);
    return length == 0 || memcmp(bytes, "\x28\xb5\x2f\xfd", length) == 0 ||
           ((bytes[0] & 0xf0) == 0x50 && memcmp(bytes + 1, "\x2a\x4d\x18", length - 1) == 0);
}

static enum read_status find_coding(struct input *in, bool wait, struct error *err)
{
    for (;;) {
        size_t length = in->raw.length - in->raw_taken;
        bool zstd = length == 0 || may_be_zstd(in->raw.data + in->raw_taken, length);
        if (zstd && length >= MAGIC_BYTES) {
            if (!in->zstd && !(in->zstd = ZSTD_createDCtx()))
                mem_exhausted();
            in->coding = CODING_ZSTD;
            return READ_OK;
        }
        if (!zstd || in->ended) {
            in->coding = CODING_PLAIN;
            if (length)
                buf_add(&in->data, in->raw.data + in->raw_taken, length);
            in->raw.length = in->raw_taken = 0;
            return READ_OK;
        }
        enum read_status status = read_raw(in, wait, err);
        if (status != READ_OK && status != READ_END)
            return status;
    }
}

static enum read_status decompress(struct input *in, bool wait, struct error *err)
{
    ZSTD_inBuffer from = {in->raw.data, in->raw.length, in->raw_taken};
    ZSTD_outBuffer to = {buf_room(&in->data, CHUNK_BYTES), CHUNK_BYTES, 0};
    size_t wanted = ZSTD_decompressStream(in->zstd, &to, &from);
    if (ZSTD_isError(wanted))
        return fail(err, "%s: the zstd data is corrupt (%s); get the file again", in->name,
                    ZSTD_getErrorName(wanted));
    in->raw_taken = from.pos;
    in->data.length += to.pos;
    if (wanted == 0)
        in->coding = CODING_UNKNOWN;
    if (wanted == 0 || to.pos > 0 || from.pos < from.size)
        return READ_OK;
    enum read_status status = read_raw(in, wait, err);
    if (status == READ_END && !in->stopped)
        return fail(err, "%s: the zstd data is cut short; tscat --salvage keeps its whole rows",
                    in->name);
    return status;
}

enum read_status input_fill(struct input *in, bool wait, struct error *err)
{
    /* Moving the unread bytes only when they are few keeps the copying linear. */
    if (in->taken >= input_available(in)) {
        buf_drop_front(&in->data, in->taken);
        in->taken = 0;
    }
    size_t before = in->data.length;
    enum read_status status = READ_OK;
    while (status == READ_OK && in->data.length == before) {
        if (in->coding == CODING_UNKNOWN)
            status = find_coding(in, wait, err);
        else if (in->coding == CODING_ZSTD)
            status = decompress(in, wait, err);
        else
            status = read_chunk(in, &in->data, wait, err);
    }
    return status;
}

bool input_open_view(struct input *in, struct view *view)
{
    /* Until a zstd frame is met, the unread bytes are those just before the file's position. */
    if (in->live || in->zstd || in->coding != CODING_PLAIN)
        return false;
    off_t position = lseek(in->fd, 0, SEEK_CUR);
    if (position < 0 || (uint64_t)position + LEAST_VIEW_BYTES > in->size)
        return false;
    char *file = mmap(NULL, in->size, PROT_READ, MAP_SHARED, in->fd, 0);
    if (file == MAP_FAILED)
        return false;
    *view = (struct view){file, in->size, (size_t)position - input_available(in), 0};
    return true;
}

void input_close_view(struct input *in, struct view *view)
{
    lseek(in->fd, (off_t)view->taken, SEEK_SET);
    in->bytes_read = view->taken;
    in->data.length = in->taken = 0;
    munmap(view->file, view->size);
    *view = (struct view){0};
}

void view_release(struct view *view, const char *end)
{
    size_t whole = (size_t)(end - view->file) / RELEASE_BYTES * RELEASE_BYTES;
    if (whole > view->released)
        madvise(view->file + view->released, whole - view->released, MADV_DONTNEED);
    view->released = whole;
}

void input_expect_new_coding(struct input *in)
{
    if (in->coding != CODING_PLAIN || !may_be_zstd(input_bytes(in), input_available(in)))
        return;
    buf_add(&in->raw, input_bytes(in), input_available(in));
    in->data.length = in->taken;
    in->coding = CODING_UNKNOWN;
}
