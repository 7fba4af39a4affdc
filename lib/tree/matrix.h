/* Rows of numbers: in memory while they are few, else in a temporary file that reads as memory. */
#pragma once

#include <stddef.h>

#include "base/error.h"

#define MATRIX_MEMORY_BYTES ((size_t)1792 << 20)

struct matrix {
    double *values; /* row by row, once sealed */
    size_t rows, width;
    size_t most_bytes;  /* to hold in memory */
    size_t bytes, held; /* mapped; rows that are not in the file */
    int fd;             /* or -1 */
};

struct matrix matrix_new(size_t width, size_t most_bytes);
/* Returns a new row for the caller to fill. */
double *matrix_add_row(struct matrix *matrix, struct error *err);
/* After the last row. */
MUST_CHECK int matrix_seal(struct matrix *matrix, struct error *err);
/* Says that these rows are not needed soon, so that those of a file can leave memory. */
void matrix_release(const struct matrix *matrix, size_t first, size_t count);
/* A zeroed matrix is safe to free. */
void matrix_free(struct matrix *matrix);

/* For a large allocation that is read all over. Only a hint. */
void prefer_huge_pages(void *memory, size_t bytes);
