/* What the fuzz targets share. */
#pragma once

#include "stream/reader.h"
#include "stream/writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* The path of a file in memory that holds the bytes until the next call. */
const char *path_holding(const void *bytes, size_t length);

/* Takes rows, touches every byte of them, and keeps none. */
struct sink *sink_to_nowhere(void);

/* Reads the bytes, and adds them to `to` in a format. Returns whether they were accepted. */
bool convert(const void *bytes, size_t length, const struct read_options *options,
             enum format format, struct buf *to);
/* Requires that frames which we wrote read back to the same bytes. */
void require_round_trip(const struct buf *frames);
/* The path of a copy of the frames with a right checksum, which a mutation could hardly find. */
const char *path_resealed(const void *bytes, size_t length);

static inline bool same_content(const struct buf *a, const struct buf *b)
{
    return a->length == b->length && (a->length == 0 || memcmp(a->data, b->data, a->length) == 0);
}
