/* Buffered input from a file or pipe. It decompresses, and converts UTF-16 to UTF-8. */
#pragma once

#include <stdint.h>

#include "io/decompress.h"

/* The result of a read, at every layer from bytes up to rows. */
enum read_status {
    READ_FAILED = -1,
    READ_END,
    READ_OK,
    READ_HEADER,      /* new columns, for the rows that follow */
    READ_WOULD_BLOCK, /* only when asked not to wait */
};

struct input {
    const char *name; /* for messages */
    int fd;
    bool owns_fd;
    bool live;                 /* a pipe or terminal, which can make a reader wait */
    bool is_kmsg;              /* the kernel's own buffer, /dev/kmsg */
    bool ended;                /* no more bytes will come */
    bool stopped;              /* ended by a stop request, not by its writer */
    bool may_be_cut;           /* truncated compressed data ends as if stopped */
    bool ignores_stop;         /* a file of our own is read to its end */
    double stop_grace_seconds; /* seconds to go on reading after a stop request */
    double stop_deadline;
    uint64_t size, bytes_read; /* size is 0 unless this is a regular file */

    struct buf data; /* decoded bytes; those from `taken` on are unread */
    size_t taken;

    enum compression compression;
    struct buf raw; /* bytes not yet decompressed, from `raw_taken` on */
    size_t raw_taken;
    struct decompressor *decompressor; /* of the latest compressed stream, or NULL */

    enum { CHARSET_UNKNOWN, CHARSET_BYTES, CHARSET_UTF16_LE, CHARSET_UTF16_BE } charset;
    struct buf unconverted; /* decompressed bytes whose charset is unknown, or not yet converted */
};

/* "-" is standard input. The path must outlive the input. */
MUST_CHECK int input_open(struct input *in, const char *path, struct error *err);
bool path_is_kmsg(const char *path);
/* Reads from a descriptor, which the caller still owns. */
void input_attach(struct input *in, int fd, const char *name);
void input_close(struct input *in);

/* Reads at least one more byte into the buffer. The unread bytes may move. */
MUST_CHECK enum read_status input_fill(struct input *in, bool wait, struct error *err);

/* Gives the offset of the next unread byte. Returns false unless the input is a file whose bytes
 * are read as they are. Only such a one can go on from another offset. */
bool input_position(const struct input *in, uint64_t *offset);
void input_seek(struct input *in, uint64_t offset);

/* A memory map of a large, uncompressed file, which threads can share. */
struct input_view {
    char *file;
    size_t size, taken;
    size_t released; /* bytes before this are no longer resident */
    bool kept;       /* the caller will unmap the file itself */
};

/* Returns false if the input cannot be mapped. Otherwise the input must not be read until the view
 * is closed. */
bool input_open_view(struct input *in, struct input_view *view);
/* Reading goes on after the bytes that were taken. */
void input_close_view(struct input *in, struct input_view *view);
/* Says that the bytes before `end` are no longer needed. */
void view_release(struct input_view *view, const char *end);

/* Detects the compression again, at a point where another file may have been appended. */
void input_expect_new_coding(struct input *in);

static inline char *input_bytes(const struct input *in)
{
    return in->data.data + in->taken;
}

static inline size_t input_available(const struct input *in)
{
    return in->data.length - in->taken;
}

/* Enlarges a pipe's buffer, for fewer context switches between stages. Failure is harmless. */
void widen_pipe(int fd);
