/* Rows of numbers: where they lie in a mapped input; else in memory while they are few; else in a
 * temporary file that reads as memory. */
#pragma once

#include <stddef.h>

#include "frame/row.h"

#define MATRIX_MEMORY_BYTES ((size_t)1792 << 20)

struct matrix {
    size_t rows, width;
    size_t most_bytes;  /* to hold in memory */
    char *memory;       /* its own rows one after another, or the input */
    size_t bytes, held; /* mapped; its own rows that are not in the file */
    int fd;             /* of the temporary file, or -1 */

    const union cell **borrowed; /* the rows, if they lie in the input; else NULL */
    size_t borrowed_capacity;
};

struct matrix matrix_new(size_t width, size_t most_bytes);
/* Gives an empty matrix a mapped file, in which its rows will lie. The matrix unmaps it. */
void matrix_adopt(struct matrix *matrix, char *file, size_t bytes);
/* Adds the next row of that file. */
void matrix_borrow_row(struct matrix *matrix, const union cell *row);
/* Returns a new row for the caller to fill. Rows that were borrowed are copied first. */
double *matrix_add_row(struct matrix *matrix, struct error *err);
/* After the last row. */
MUST_CHECK int matrix_seal(struct matrix *matrix, struct error *err);
/* A zeroed matrix is safe to free. */
void matrix_free(struct matrix *matrix);

static inline const union cell *matrix_row(const struct matrix *matrix, size_t row)
{
    return matrix->borrowed ? matrix->borrowed[row]
                            : (const union cell *)matrix->memory + row * matrix->width;
}

/* Whether the rows lie in a file, and are too many to keep in memory. */
bool matrix_is_paged(const struct matrix *matrix);
/* Says that these rows are not needed soon, so that those of such a file can leave memory. */
void matrix_release(const struct matrix *matrix, size_t first, size_t count);

/* Not cleared. With small pages, faults would take longer than filling it. The caller frees it. */
void *allocate_in_huge_pages(size_t count, size_t size);
