#include "series/steps/changing_cells.h"

#include "base/mem.h"

enum { WORD_BITS = 64 };

void find_changing_cells(struct changing_cells *changing, const struct row *row)
{
    size_t width = row->schema->width;
    if (changing->schema_id != row->schema->id) {
        size_t words = (width + WORD_BITS - 1) / WORD_BITS;
        uint64_t *cells = RESIZE(changing->cells, width + 2 * words + 1);
        changing->schema_id = row->schema->id;
        changing->changed = memset(cells + width, 0, words * sizeof *cells);
        changing->due = cells + width + words;
        changing->words = words;
        for (size_t i = 0; i < width; i++)
            cells[i] = ~row->cells[i].count;
    }
    for (size_t word = 0; word < changing->words; word++) {
        uint64_t changed = 0;
#pragma GCC unroll 8
        for (size_t i = min_size(width, (word + 1) * WORD_BITS); i-- > word * WORD_BITS;)
            changed += changed + (row->cells[i].count != changing->cells[i]);
        changing->due[word] = changed | changing->changed[word];
        changing->changed[word] = changed;
    }
    if (width > 0)
        memcpy(changing->cells, row->cells, width * sizeof *row->cells);
}

void changing_cells_free(struct changing_cells *changing)
{
    free(changing->cells);
    *changing = (struct changing_cells){0};
}
