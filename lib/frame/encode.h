/* Writes the frames of vitals-stream(5). */
#pragma once

#include "frame/row.h"
#include "io/output.h"

/* The second is written only for the compact form, so that older releases read all else. */
enum { PLAIN_VERSION = 1, COMPACT_VERSION = 2 };
#define COMPACT_CELLS "float32"

/* The totals that the end marker records. */
struct stream_totals {
    uint64_t rows;
    uint32_t crc;
    bool is_appended; /* the stream is read while it grows, and may never get its end marker */
};

/* Returns whether its rows may be written in the compact form. Counters and models may not, as
 * they need all their digits. */
bool can_be_compact(const struct schema *schema);
MUST_CHECK int encode_header(struct output *out, struct stream_totals *totals,
                             const struct schema *schema, bool is_compact, struct error *err);
/* `is_compact` must be as it was for the header. */
MUST_CHECK int encode_row(struct output *out, struct stream_totals *totals, const struct row *row,
                          bool is_compact, struct error *err);
void encode_end(struct buf *to, const struct stream_totals *totals);
/* `route` is from error_route, or NULL. */
void encode_error(struct buf *to, const char *message, const char *route);
