/* Memory that is taken piece by piece and given back all at once. Zeroed means empty. */
#pragma once

#include <stddef.h>

enum { ARENA_ALIGNMENT = 64 };

struct arena {
    char *block;
    size_t used, size;
    void **overflow; /* pieces that did not fit the block, which grows at the next reset */
    size_t overflow_count, overflow_capacity;
};

void *arena_take_overflow(struct arena *arena, size_t bytes);
void arena_grow(struct arena *arena);
void arena_free(struct arena *arena);

/* Aligned for any vector type, and not cleared. */
static inline void *arena_take(struct arena *arena, size_t bytes)
{
    size_t at = arena->used;
    arena->used += (bytes + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    return arena->used < arena->size ? arena->block + at : arena_take_overflow(arena, bytes);
}

static inline void arena_reset(struct arena *arena)
{
    if (arena->overflow_count)
        arena_grow(arena);
    arena->used = 0;
}
