/* A set of strings that numbers them in order of arrival. Zeroed means empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define NOT_FOUND SIZE_MAX

struct names {
    char **items;
    size_t count, capacity;
    uint32_t *slots; /* open addressing: an item's number plus one, or 0 */
    size_t slot_count;
};

size_t names_find(const struct names *names, const char *name);
/* Returns the name's number, adding a copy if it is new. */
size_t names_add(struct names *names, const char *name);
/* Renumbers the names alphabetically. Returns each old number's new one; the caller frees it. */
size_t *names_sort(struct names *names);
void names_free(struct names *names);

uint64_t hash_text(const char *text);

/* Equality where NULL is a value of its own. */
static inline bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static inline const char *text_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

/* The place of `text` in a list that ends with NULL. */
size_t text_index(const char *const *list, const char *text);
