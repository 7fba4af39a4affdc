/* Training rows with each value reduced to one byte: the number of its bin in its column. */
#pragma once

#include <stdint.h>

#include "tree/matrix.h"

enum { MISSING_BIN = 255, BIN_COUNT = 256 };

/* A value is in bin b if it is above edges[b - 1] and at most edges[b]. The last bin has no edge.
 */
struct column_bins {
    double edges[MISSING_BIN];
    unsigned edge_count;
    bool has_missing;
};

struct binned {
    size_t rows, width;
    struct column_bins *columns;
    uint8_t *codes; /* column by column */
};

/* A column of up to 255 distinct values has a bin for each. */
void binned_make(struct binned *binned, const struct matrix *matrix, unsigned threads);
void binned_free(struct binned *binned);

static inline const uint8_t *binned_column(const struct binned *binned, size_t column)
{
    return binned->codes + column * binned->rows;
}
