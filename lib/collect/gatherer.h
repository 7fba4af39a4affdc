/* Makes one row of all that a node reports at an instant, however many readings that takes. */
#pragma once

#include "base/input.h"
#include "collect/readings.h"

enum gathering {
    EACH_READING_A_ROW,
    READINGS_IN_ORDER, /* a row leaves once it is as full as any before it, or time moves on */
    READINGS_UNSORTED, /* no row leaves until the last reading has come */
};

struct gatherer;

/* `file` is for notes, and must outlive it. */
struct gatherer *gatherer_new(enum gathering gathering, const char *file);
void gatherer_free(struct gatherer *gatherer);

/* Add to them only while gatherer_next has nothing to give. */
struct readings *gatherer_readings(struct gatherer *gatherer);
/* No more readings will come. */
void gatherer_end(struct gatherer *gatherer);

/* A row, which comes with no header and is valid until the next call; or READ_WOULD_BLOCK if it
 * needs more readings. If there was no row at all, a header comes before the end. */
enum read_status gatherer_next(struct gatherer *gatherer, struct row *row);
