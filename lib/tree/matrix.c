#include "tree/matrix.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/replace.h"

enum { HUGE_PAGE = 2 << 20, FIRST_BYTES = 16 * HUGE_PAGE, SPILL_BYTES = 1 << 20 };

struct matrix matrix_new(size_t width, size_t most_bytes)
{
    return (struct matrix){.width = width, .most_bytes = most_bytes, .fd = -1};
}

/* With small pages, faults would take longer than reading the rows. */
static void grow(struct matrix *matrix)
{
    size_t bytes = matrix->bytes ? 2 * matrix->bytes : FIRST_BYTES;
    void *values = matrix->values ? mremap(matrix->values, matrix->bytes, bytes, MREMAP_MAYMOVE)
                                  : mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (values == MAP_FAILED)
        mem_exhausted();
    madvise(values, bytes, MADV_HUGEPAGE);
    matrix->values = values;
    matrix->bytes = bytes;
}

static void unmap(struct matrix *matrix)
{
    if (matrix->values)
        munmap(matrix->values, matrix->bytes);
    matrix->values = NULL;
    matrix->bytes = 0;
}

static int spill(struct matrix *matrix, struct error *err)
{
    if (matrix->fd < 0 && (matrix->fd = open_scratch_file(err)) < 0)
        return -1;
    const char *next = (const char *)matrix->values,
               *end = (const char *)(matrix->values + matrix->held * matrix->width);
    while (next < end) {
        ssize_t written = write(matrix->fd, next, (size_t)(end - next));
        if (written < 0 && errno != EINTR)
            return fail(err,
                        "cannot keep the rows in a temporary file: %s; set TMPDIR to a place with "
                        "more room",
                        strerror(errno));
        next += written < 0 ? 0 : written;
    }
    matrix->held = 0;
    matrix->most_bytes = min_size(matrix->most_bytes, SPILL_BYTES);
    if (matrix->bytes > FIRST_BYTES)
        unmap(matrix);
    return 0;
}

double *matrix_add_row(struct matrix *matrix, struct error *err)
{
    size_t row_bytes = matrix->width * sizeof(double);
    if (matrix->held * row_bytes > matrix->most_bytes && spill(matrix, err) < 0)
        return NULL;
    while ((matrix->held + 1) * row_bytes > matrix->bytes)
        grow(matrix);
    matrix->rows++;
    return matrix->values + matrix->held++ * matrix->width;
}

int matrix_seal(struct matrix *matrix, struct error *err)
{
    if (matrix->fd < 0)
        return 0;
    if (spill(matrix, err) < 0)
        return -1;
    unmap(matrix);
    size_t bytes = matrix->rows * matrix->width * sizeof(double);
    void *values = mmap(NULL, bytes, PROT_READ, MAP_SHARED, matrix->fd, 0);
    if (values == MAP_FAILED)
        mem_exhausted();
    matrix->values = values;
    matrix->bytes = bytes;
    return 0;
}

void matrix_release(const struct matrix *matrix, size_t first, size_t count)
{
    if (matrix->fd < 0)
        return;
    /* The system maps the neighbours of a page along with it. */
    size_t row_bytes = matrix->width * sizeof(double),
           from = first * row_bytes / HUGE_PAGE * HUGE_PAGE;
    madvise((char *)matrix->values + from, (first + count) * row_bytes - from, MADV_DONTNEED);
}

void prefer_huge_pages(void *memory, size_t bytes)
{
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (bytes >= skipped + HUGE_PAGE)
        madvise((char *)memory + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

void matrix_free(struct matrix *matrix)
{
    unmap(matrix);
    if (matrix->width > 0 && matrix->fd >= 0)
        close(matrix->fd);
    *matrix = (struct matrix){0};
}
