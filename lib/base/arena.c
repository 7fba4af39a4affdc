#include "base/arena.h"

#include "base/mem.h"

void *arena_take_overflow(struct arena *arena, size_t bytes)
{
    RESERVE(arena->overflow, arena->overflow_capacity, arena->overflow_count + 1);
    return arena->overflow[arena->overflow_count++] = mem_aligned(bytes, 1);
}

void arena_grow(struct arena *arena)
{
    size_t size = arena->used + ARENA_ALIGNMENT;
    arena_free(arena);
#ifndef __SANITIZE_ADDRESS__ /* where every piece stays apart, so that an overrun is caught */
    *arena = (struct arena){.block = mem_aligned(size, 1), .size = size};
#endif
    (void)size;
}

void arena_free(struct arena *arena)
{
    for (size_t i = 0; i < arena->overflow_count; i++)
        free(arena->overflow[i]);
    free(arena->overflow);
    free(arena->block);
    *arena = (struct arena){0};
}
