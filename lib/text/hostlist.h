/* Slurm's lists of nodes, such as n[01-03,07],gpu1. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/names.h"

/* Adds each node's name. A plain name stands for itself. */
MUST_CHECK int hostlist_expand(const char *list, struct names *nodes, struct error *err);
/* Returns how many names the list expands to, repeats included, or NOT_FOUND if it is invalid or
 * too long. */
size_t hostlist_count(const char *list);
/* Adds the names as such a list, in order. Each must come once. */
void add_hostlist(struct buf *to, const char *const *names, size_t count);
/* Does the same for a sentence: a long list has only its first names, and "and 30 more". */
void add_short_hostlist(struct buf *to, const struct names *names);
