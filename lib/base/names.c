#include "base/names.h"

#include "base/mem.h"

static uint32_t *slot_of(const struct names *names, const char *name)
{
    size_t mask = names->slot_count - 1, at = hash_text(name) & mask;
    while (names->slots[at] && strcmp(names->items[names->slots[at] - 1], name) != 0)
        at = (at + 1) & mask;
    return &names->slots[at];
}

static void reindex(struct names *names, size_t slot_count)
{
    free(names->slots);
    names->slots = NEW(uint32_t, slot_count);
    names->slot_count = slot_count;
    for (size_t i = 0; i < names->count; i++)
        *slot_of(names, names->items[i]) = (uint32_t)i + 1;
}

size_t names_find(const struct names *names, const char *name)
{
    uint32_t slot = names->count ? *slot_of(names, name) : 0;
    return slot ? slot - 1 : NOT_FOUND;
}

size_t names_add(struct names *names, const char *name)
{
    if (names->count * 2 >= names->slot_count)
        reindex(names, max_size(16, names->slot_count * 4));
    uint32_t *slot = slot_of(names, name);
    if (!*slot) {
        RESERVE(names->items, names->capacity, names->count + 1);
        names->items[names->count++] = mem_strdup(name);
        *slot = (uint32_t)names->count;
    }
    return *slot - 1;
}

void names_replace(struct names *names, size_t number, const char *name)
{
    /* The names that were placed past the old one must move up. */
    size_t mask = names->slot_count - 1,
           at = (size_t)(slot_of(names, names->items[number]) - names->slots);
    names->slots[at] = 0;
    for (uint32_t moved; (moved = names->slots[at = (at + 1) & mask]);) {
        names->slots[at] = 0;
        *slot_of(names, names->items[moved - 1]) = moved;
    }
    replace_text(&names->items[number], name);
    *slot_of(names, name) = (uint32_t)number + 1;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

size_t *names_sort(struct names *names)
{
    size_t *renumbered = NEW(size_t, names->count);
    if (names->count == 0)
        return renumbered;
    char **sorted = NEW(char *, names->count);
    memcpy(sorted, names->items, names->count * sizeof *sorted);
    qsort(sorted, names->count, sizeof *sorted, by_text);
    for (size_t i = 0; i < names->count; i++)
        renumbered[names_find(names, sorted[i])] = i;
    memcpy(names->items, sorted, names->count * sizeof *sorted);
    free(sorted);
    reindex(names, names->slot_count);
    return renumbered;
}

void names_free(struct names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    free(names->slots);
    *names = (struct names){0};
}
