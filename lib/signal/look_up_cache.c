#include "signal/look_up_cache.h"

#include "base/mem.h"

enum { SPARE_ANSWERS = 2048 };

struct answer {
    struct near_misses misses;
    size_t bytes;
    char meaning[]; /* the part of a column_meaning that is in use */
};

/* Headers are bound on one thread. */
static struct {
    struct names names;
    struct answer **answers;
    size_t capacity;
} cache;

bool look_up_cache_find(const char *name, struct column_meaning *found, struct near_misses *misses)
{
    size_t number = names_find(&cache.names, name);
    if (number == NOT_FOUND)
        return false;
    memcpy(found, cache.answers[number]->meaning, cache.answers[number]->bytes);
    *misses = cache.answers[number]->misses;
    return true;
}

void look_up_cache_add(const char *name, const struct column_meaning *found,
                       struct near_misses misses, size_t columns)
{
    if (cache.names.count > SPARE_ANSWERS + 2 * columns) {
        for (size_t i = 0; i < cache.names.count; i++)
            free(cache.answers[i]);
        names_free(&cache.names);
    }
    const char *end = found->count ? strchr(found->meanings[found->count - 1].device, '\0') + 1
                                   : (const char *)found->meanings;
    size_t bytes = (size_t)(end - (const char *)found);
    struct answer *answer = mem_resize(NULL, sizeof *answer + bytes, 1);
    *answer = (struct answer){misses, bytes};
    memcpy(answer->meaning, found, bytes);
    size_t number = names_add(&cache.names, name);
    RESERVE(cache.answers, cache.capacity, number + 1)[number] = answer;
}
