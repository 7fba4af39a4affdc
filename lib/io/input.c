#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/note.h"
#include "base/stop.h"
#include "io/charset.h"

enum { CHUNK_BYTES = 128 << 10, PIPE_BYTES = 1 << 20, LARGE_BYTES = 32 << 20 };
enum { MIN_VIEW_BYTES = 4 << 20, RELEASE_BYTES = 2 << 20 };

void widen_pipe(int fd)
{
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
}

static bool is_kmsg(const struct stat *file)
{
    return S_ISCHR(file->st_mode) && file->st_rdev == makedev(1, 11);
}

bool path_is_kmsg(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && is_kmsg(&file);
}

void input_attach(struct input *in, int fd, const char *name)
{
    *in = (struct input){.name = name, .fd = fd};
    buf_room(&in->data, 1);
    struct stat status = {0};
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        in->size = (uint64_t)status.st_size;
    } else {
        in->live = true;
        in->is_kmsg = is_kmsg(&status);
        widen_pipe(fd);
    }
}

/* A script's scratch files hold what was made from its user's, so messages name those. */
static const char *name_for(const char *path)
{
    const char *folder = getenv("VITALS_SCRATCH"), *name = getenv("VITALS_SCRATCH_NAME");
    return folder && name && *folder && strncmp(path, folder, strlen(folder)) == 0 ? name : path;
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
    input_attach(in, fd, name_for(path));
    in->owns_fd = true;
    return 0;
}

void input_close(struct input *in)
{
    if (in->owns_fd)
        close(in->fd);
    buf_free(&in->data);
    buf_free(&in->raw);
    buf_free(&in->unconverted);
    decompressor_free(in->decompressor);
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
                in->stop_deadline = monotonic_seconds() + in->stop_grace_seconds;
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
        } else if (stop_requested() && !in->ignores_stop) {
            return fail(err, "%s: interrupted before its end", in->name);
        }
        ssize_t got = read(in->fd, buf_room(to, CHUNK_BYTES), CHUNK_BYTES);
        if (got > 0) {
            to->length += (size_t)got;
            in->bytes_read += (uint64_t)got;
            return READ_OK;
        }
        /* The kernel's buffer says EPIPE where it has overwritten what was not yet read. */
        if (got == 0)
            in->ended = true;
        else if (errno != EINTR && errno != EAGAIN && !(errno == EPIPE && in->is_kmsg))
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

static enum read_status detect_compression(struct input *in, struct buf *to, bool wait,
                                           struct error *err)
{
    for (;;) {
        const char *all = buf_text(&in->raw);
        /* Tapes and preallocated files pad compressed data with zeros. */
        while (in->decompressor && in->raw_taken < in->raw.length && !all[in->raw_taken])
            in->raw_taken++;
        const char *bytes = all + in->raw_taken;
        size_t length = in->raw.length - in->raw_taken;
        enum compression found = compression_of(bytes, length);
        if (found != COMPRESSION_NONE && length >= COMPRESSION_MAGIC_BYTES) {
            in->decompressor = decompressor_start(in->decompressor, in->compression = found);
            return READ_OK;
        }
        /* A few letters are more likely to be text. */
        if (found != COMPRESSION_NONE && in->ended && !in->stopped && length > 0 &&
            (bytes[0] < 'A' || bytes[0] > '_'))
            return fail(err, "%s: the %s data is cut short; get the file again", in->name,
                        compression_name(found));
        if (found == COMPRESSION_NONE || in->ended) {
            in->compression = COMPRESSION_NONE;
            buf_add(to, bytes, length);
            in->raw.length = in->raw_taken = 0;
            return READ_OK;
        }
        enum read_status status = read_raw(in, wait, err);
        if (status != READ_OK && status != READ_END)
            return status;
    }
}

static enum read_status decompress(struct input *in, struct buf *to, bool wait, struct error *err)
{
    const char *compression = compression_name(in->compression);
    size_t before = to->length;
    int has_ended =
        decompress_some(in->decompressor, &in->raw, &in->raw_taken, to, CHUNK_BYTES, err);
    if (has_ended < 0)
        return fail_at(err, "%s", in->name);
    in->compression = has_ended ? COMPRESSION_UNKNOWN : in->compression;
    if (in->compression == COMPRESSION_UNKNOWN || to->length > before ||
        in->raw_taken < in->raw.length)
        return READ_OK;
    enum read_status status = read_raw(in, wait, err);
    if (status != READ_END || in->stopped)
        return status;
    if (!in->may_be_cut)
        return fail(err, "%s: the %s data is cut short; tscat --salvage keeps its whole rows",
                    in->name, compression);
    note("%s: the %s data is cut short; kept the rows before that", in->name, compression);
    in->stopped = true;
    return READ_END;
}

static enum read_status read_some(struct input *in, struct buf *to, bool wait, struct error *err)
{
    return in->compression == COMPRESSION_UNKNOWN ? detect_compression(in, to, wait, err)
           : in->compression == COMPRESSION_NONE  ? read_chunk(in, to, wait, err)
                                                  : decompress(in, to, wait, err);
}

static enum read_status read_and_convert(struct input *in, bool wait, struct error *err)
{
    struct buf *unconverted = &in->unconverted;
    enum read_status status = read_some(in, unconverted, wait, err);
    bool at_end = status == READ_END, big_endian;
    if (in->charset == CHARSET_UNKNOWN && unconverted->length >= 2)
        in->charset = !starts_as_utf16(unconverted->data, &big_endian) ? CHARSET_BYTES
                      : big_endian                                     ? CHARSET_UTF16_BE
                                                                       : CHARSET_UTF16_LE;
    size_t before = in->data.length;
    if (in->charset == CHARSET_UTF16_LE || in->charset == CHARSET_UTF16_BE) {
        buf_drop_front(unconverted,
                       add_utf16_as_utf8(&in->data, unconverted->data, unconverted->length,
                                         in->charset == CHARSET_UTF16_BE));
        if (at_end && unconverted->length > 0 && !in->stopped)
            return fail(err, "%s: the UTF-16 text ends within a character; save it again",
                        in->name);
    } else if (in->charset == CHARSET_BYTES || at_end) {
        buf_add(&in->data, unconverted->data, unconverted->length);
        buf_free(unconverted);
    }
    return at_end && in->data.length > before ? READ_OK : status;
}

enum read_status input_fill(struct input *in, bool wait, struct error *err)
{
    /* Moving the unread bytes only when they are few keeps the copying linear. */
    if (in->taken >= input_available(in)) {
        buf_drop_front(&in->data, in->taken);
        in->taken = 0;
    }
    size_t before = in->data.length;
    /* A large buffer grows in steps, as doubling would allocate twice the frame limit before an
     * oversized frame is refused. */
    if (before > LARGE_BYTES && in->data.capacity < before + 4 * CHUNK_BYTES)
        RESIZE(in->data.data, in->data.capacity = before + LARGE_BYTES);
    enum read_status status = READ_OK;
    while (status == READ_OK && in->data.length == before)
        status = in->charset == CHARSET_BYTES ? read_some(in, &in->data, wait, err)
                                              : read_and_convert(in, wait, err);
    /* The recognisers of formats scan a last line that has no end yet as a C string. */
    buf_text(&in->data);
    return status;
}

bool input_position(const struct input *in, uint64_t *offset)
{
    /* While nothing has been decoded, the unread bytes are those just before the file's position.
     */
    if (in->live || in->decompressor || in->compression != COMPRESSION_NONE ||
        in->charset != CHARSET_BYTES)
        return false;
    off_t position = lseek(in->fd, 0, SEEK_CUR);
    *offset = (uint64_t)position - input_available(in);
    return position >= 0;
}

void input_seek(struct input *in, uint64_t offset)
{
    lseek(in->fd, (off_t)offset, SEEK_SET);
    in->bytes_read = offset;
    in->data.length = in->taken = 0;
}

bool input_open_view(struct input *in, struct input_view *view)
{
    uint64_t offset;
    if (!input_position(in, &offset) || offset + input_available(in) + MIN_VIEW_BYTES > in->size)
        return false;
    char *file = mmap(NULL, in->size, PROT_READ, MAP_SHARED, in->fd, 0);
    if (file == MAP_FAILED)
        return false;
    *view = (struct input_view){file, in->size, offset, 0, false};
    return true;
}

void input_close_view(struct input *in, struct input_view *view)
{
    input_seek(in, view->taken);
    if (!view->kept)
        munmap(view->file, view->size);
    *view = (struct input_view){0};
}

void view_release(struct input_view *view, const char *end)
{
    size_t whole = (size_t)(end - view->file) / RELEASE_BYTES * RELEASE_BYTES;
    if (whole > view->released)
        madvise(view->file + view->released, whole - view->released, MADV_DONTNEED);
    view->released = whole;
}

void input_expect_new_coding(struct input *in)
{
    const char *bytes = input_bytes(in);
    size_t length = input_available(in);
    if (in->compression != COMPRESSION_NONE || (in->ended && length < COMPRESSION_MAGIC_BYTES) ||
        compression_of(bytes, length) == COMPRESSION_NONE)
        return;
    buf_add(&in->raw, bytes, length);
    in->data.length = in->taken;
    in->compression = COMPRESSION_UNKNOWN;
}
