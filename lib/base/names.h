/* A set of strings that numbers them in order of arrival. Zeroed means empty. */
#pragma once

#include "base/cstring.h"

struct names {
    char **items;
    size_t count, capacity;
    uint32_t *slots; /* open addressing: an item's number plus one, or 0 */
    size_t slot_count;
};

size_t names_find(const struct names *names, const char *name);
/* Returns the name's number, adding a copy if it is new. */
size_t names_add(struct names *names, const char *name);
/* Gives a number another name, which must be new. */
void names_replace(struct names *names, size_t number, const char *name);
/* Renumbers the names alphabetically. Returns each old number's new one; the caller frees it. */
size_t *names_sort(struct names *names);
void names_free(struct names *names);
