/* Recognises zstd, gzip, xz and bzip2, and decompresses each by its library. */
#pragma once

#include "base/buf.h"

/* So many bytes tell whether data is compressed. */
enum { COMPRESSION_MAGIC_BYTES = 4 };

enum compression {
    COMPRESSION_UNKNOWN,
    COMPRESSION_NONE,
    COMPRESSION_ZSTD,
    COMPRESSION_GZIP,
    COMPRESSION_XZ,
    COMPRESSION_BZIP2,
    COMPRESSIONS
};

/* Returns the compression whose start the bytes match, however few they are; or COMPRESSION_NONE.
 */
enum compression compression_of(const char *bytes, size_t length);
const char *compression_name(enum compression compression);

struct decompressor;

/* Readies it for a new stream. NULL makes a new one. */
struct decompressor *decompressor_start(struct decompressor *self, enum compression compression);
enum compression decompressor_kind(const struct decompressor *self);
void decompressor_free(struct decompressor *self);
/* Adds up to `most` bytes, from those of `raw` from `taken` on. Returns 1 at the end of the stream.
 */
MUST_CHECK int decompress_some(struct decompressor *self, const struct buf *raw, size_t *taken,
                               struct buf *to, size_t most, struct error *err);
