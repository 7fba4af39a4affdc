/* Rows that are used where they lie in a mapped file. Only finding them is done in turns: each
 * thread reads and checks its own stretch of the file. */
#pragma once

#include "frame/decode.h"
#include "stream/reader.h"

struct scan {
    struct reader *in;
    struct decoder *decoder;
    struct view view;
};

/* The frames of some rows in succession. */
struct stretch {
    const char *start;
    size_t bytes;
    uint32_t crc;
};

/* Returns false if the coming rows cannot be mapped. Else nothing may be read until it closes. */
bool scan_open(struct scan *scan, struct reader *in);
void scan_close(struct scan *scan);

/* These three are called in turns. */
struct stretch scan_begin_stretch(const struct scan *scan);
/* Adds a row to the stretch. Returns false at the first frame that is anything else. */
bool scan_row(struct scan *scan, struct stretch *stretch, struct row *row);
/* Must follow stretch_sum, in the order of the stretches. */
void scan_end_stretch(struct scan *scan, const struct stretch *stretch);

/* Has the system map the pages that a later stretch will need, which no other thread waits for. */
void scan_map_ahead(const struct scan *scan, const struct stretch *stretch);
void stretch_sum(struct stretch *stretch);
