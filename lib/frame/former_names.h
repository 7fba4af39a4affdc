/* Models of release 0.1.0 know some columns by other names, which vitals-stream(5) lists. This
 * finds the present column for such a name. */
#pragma once

#include "frame/schema.h"

/* Zeroed, but for `found`, at the start. */
struct former_names {
    const struct schema *found;
    struct names forms;
    size_t *owners; /* the column that had each, or NOT_FOUND if several could have */
    size_t capacity;
};

/* Returns the number of the column among those found, or NOT_FOUND. */
size_t former_names_find(struct former_names *index, const char *former);
void former_names_free(struct former_names *index);

/* Returns whether a lone device's number was a column of this name, which is now gone. */
bool was_number_of_device(const char *former);
/* Returns what a column's former and present names have in common. The caller frees it. */
char *last_word_of(const char *name);
