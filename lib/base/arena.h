/* Memory that is taken piece by piece, and given back from the latest piece on. Zeroed means empty.
 */
#pragma once

#include <stddef.h>

enum { ARENA_ALIGNMENT = 64 };

struct arena_piece {
    void *memory;
    size_t at;
};

struct arena {
    char *block;
    size_t used, size, wanted;
    struct arena_piece
        *overflow; /* what did not fit the block, which grows when all is given back */
    size_t overflow_count, overflow_capacity;
};

void *arena_take_overflow(struct arena *arena, size_t at, size_t bytes);
void arena_release_overflow(struct arena *arena);
void arena_free(struct arena *arena);

/* Aligned for any vector type, and not cleared. */
static inline void *arena_take(struct arena *arena, size_t bytes)
{
    size_t at = arena->used;
    arena->used += (bytes / ARENA_ALIGNMENT + 1) * ARENA_ALIGNMENT;
    return arena->used <= arena->size ? arena->block + at : arena_take_overflow(arena, at, bytes);
}

static inline size_t arena_mark(const struct arena *arena)
{
    return arena->used;
}

/* Gives back all that was taken since the mark. */
static inline void arena_release(struct arena *arena, size_t mark)
{
    arena->used = mark;
    if (arena->wanted > arena->size)
        arena_release_overflow(arena);
}

static inline void arena_reset(struct arena *arena)
{
    arena_release(arena, 0);
}
