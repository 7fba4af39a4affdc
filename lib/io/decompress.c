#include "io/decompress.h"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/mem.h"

enum { MOST_WINDOW_BYTES = 128 << 20 };

struct decompressor {
    enum compression kind;
    size_t zstd_wants; /* the result of its last call: so many bytes, or an error */
    union {
        ZSTD_DCtx *zstd;
        z_stream gzip;
        lzma_stream xz;
        bz_stream bzip2;
    };
};

/* What is left to read and to write. */
struct window {
    char *in, *out;
    size_t in_left, out_left;
};

enum compression compression_of(const char *bytes, size_t length)
{
    length = min_size(length, COMPRESSION_MAGIC_BYTES);
    bool is_skippable_frame =
        length > 0 && (bytes[0] & 0xf0) == 0x50 && !memcmp(bytes + 1, "\x2a\x4d\x18", length - 1);
    if (is_skippable_frame || !memcmp(bytes, "\x28\xb5\x2f\xfd", length))
        return COMPRESSION_ZSTD;
    if (!memcmp(bytes, "\x1f\x8b", min_size(length, 2)))
        return COMPRESSION_GZIP;
    if (!memcmp(bytes, "\xfd\x37\x7a\x58", length))
        return COMPRESSION_XZ;
    bool has_level = length < 4 || (bytes[3] >= '1' && bytes[3] <= '9');
    return !memcmp(bytes, "BZh", min_size(length, 3)) && has_level ? COMPRESSION_BZIP2
                                                                   : COMPRESSION_NONE;
}

const char *compression_name(enum compression compression)
{
    static const char *const names[COMPRESSIONS] = {[COMPRESSION_ZSTD] = "zstd",
                                                    [COMPRESSION_GZIP] = "gzip",
                                                    [COMPRESSION_XZ] = "xz",
                                                    [COMPRESSION_BZIP2] = "bzip2"};
    return names[compression];
}

enum compression decompressor_kind(const struct decompressor *self)
{
    return self ? self->kind : COMPRESSION_NONE;
}

void decompressor_free(struct decompressor *self)
{
    enum compression kind = decompressor_kind(self);
    if (kind == COMPRESSION_ZSTD)
        ZSTD_freeDCtx(self->zstd);
    else if (kind == COMPRESSION_GZIP)
        inflateEnd(&self->gzip);
    else if (kind == COMPRESSION_XZ)
        lzma_end(&self->xz);
    else if (kind == COMPRESSION_BZIP2)
        BZ2_bzDecompressEnd(&self->bzip2);
    free(self);
}

struct decompressor *decompressor_start(struct decompressor *self, enum compression compression)
{
    enum { GZIP_WRAPPER = 16 };
    /* Our own streams have many frames of zstd, whose context is ready for the next. */
    if (compression == COMPRESSION_ZSTD && decompressor_kind(self) == compression)
        return self;
    decompressor_free(self);
    self = NEW(struct decompressor, 1);
    self->kind = compression;
    bool is_ready = compression == COMPRESSION_ZSTD ? (self->zstd = ZSTD_createDCtx()) != NULL
                    : compression == COMPRESSION_GZIP
                        ? inflateInit2(&self->gzip, MAX_WBITS + GZIP_WRAPPER) == Z_OK
                    : compression == COMPRESSION_XZ
                        ? lzma_stream_decoder(&self->xz, MOST_WINDOW_BYTES, 0) == LZMA_OK
                        : BZ2_bzDecompressInit(&self->bzip2, 0, 0) == BZ_OK;
    if (!is_ready)
        mem_exhausted();
    return self;
}

static int refuse_corrupt(const struct decompressor *self, const char *why, struct error *err)
{
    return fail(err, "the %s data is corrupt (%s); get the file again",
                compression_name(self->kind), why);
}

static int refuse_window(const struct decompressor *self, const char *command, struct error *err)
{
    return fail(err, "this is %s data with a window past the limit of 128 MiB; pass it through %s",
                compression_name(self->kind), command);
}

/* A call that fails gives nothing, so each gets only one block. What came before a corrupt block is
 * handed over first, and the next run fails. */
static int run_zstd(struct decompressor *self, struct window *window, struct error *err)
{
    ZSTD_inBuffer from = {window->in, 0, 0};
    ZSTD_outBuffer to = {window->out, window->out_left, 0};
    while (!ZSTD_isError(self->zstd_wants)) {
        from.size = min_size(window->in_left, from.pos + max_size(self->zstd_wants, 1));
        self->zstd_wants = ZSTD_decompressStream(self->zstd, &to, &from);
        if (!self->zstd_wants || from.pos == window->in_left || to.pos == to.size)
            break;
    }
    window->in_left -= from.pos;
    window->out_left -= to.pos;
    if (!ZSTD_isError(self->zstd_wants) || to.pos > 0)
        return !self->zstd_wants;
    if (ZSTD_getErrorCode(self->zstd_wants) == ZSTD_error_frameParameter_windowTooLarge)
        return refuse_window(self, "zstd -dc --long=31", err);
    return refuse_corrupt(self, ZSTD_getErrorName(self->zstd_wants), err);
}

/* The other three libraries name these fields alike. */
#define RUN_STREAM(stream, window, call)                                                           \
    ({                                                                                             \
        (stream).next_in = (void *)(window)->in;                                                   \
        (stream).avail_in = (unsigned)(window)->in_left;                                           \
        (stream).next_out = (void *)(window)->out;                                                 \
        (stream).avail_out = (unsigned)(window)->out_left;                                         \
        int outcome = (int)(call);                                                                 \
        (window)->in_left = (stream).avail_in;                                                     \
        (window)->out_left = (stream).avail_out;                                                   \
        outcome;                                                                                   \
    })

static int run_gzip(struct decompressor *self, struct window *window, struct error *err)
{
    int result = RUN_STREAM(self->gzip, window, inflate(&self->gzip, Z_NO_FLUSH));
    if (result == Z_MEM_ERROR)
        mem_exhausted();
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        return refuse_corrupt(self, self->gzip.msg ? self->gzip.msg : zError(result), err);
    return result == Z_STREAM_END;
}

static int run_xz(struct decompressor *self, struct window *window, struct error *err)
{
    int result = RUN_STREAM(self->xz, window, lzma_code(&self->xz, LZMA_RUN));
    if (result == LZMA_MEM_ERROR)
        mem_exhausted();
    if (result == LZMA_MEMLIMIT_ERROR)
        return refuse_window(self, "xzcat", err);
    if (result != LZMA_OK && result != LZMA_STREAM_END && result != LZMA_BUF_ERROR)
        return refuse_corrupt(self, "it fails its checks", err);
    return result == LZMA_STREAM_END;
}

static int run_bzip2(struct decompressor *self, struct window *window, struct error *err)
{
    int result = RUN_STREAM(self->bzip2, window, BZ2_bzDecompress(&self->bzip2));
    if (result == BZ_MEM_ERROR)
        mem_exhausted();
    if (result != BZ_OK && result != BZ_STREAM_END)
        return refuse_corrupt(self, "it fails its checks", err);
    return result == BZ_STREAM_END;
}

int decompress_some(struct decompressor *self, const struct buf *raw, size_t *taken, struct buf *to,
                    size_t most, struct error *err)
{
    static int (*const run[COMPRESSIONS])(struct decompressor *, struct window *,
                                          struct error *) = {[COMPRESSION_ZSTD] = run_zstd,
                                                             [COMPRESSION_GZIP] = run_gzip,
                                                             [COMPRESSION_XZ] = run_xz,
                                                             [COMPRESSION_BZIP2] = run_bzip2};
    struct window window = {raw->data + *taken, buf_room(to, most), raw->length - *taken, most};
    int status = run[self->kind](self, &window, err);
    if (status >= 0) {
        *taken = raw->length - window.in_left;
        to->length += most - window.out_left;
    }
    return status;
}
