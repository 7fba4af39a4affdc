/* Trees packed together for quick prediction. */
#pragma once

#include "frame/row.h"
#include "tree/tree.h"

struct grove;

struct grove *grove_new(const struct tree *trees, size_t count);
void grove_free(struct grove *grove);

/* Adds to each row's `class_count` sums the shares of its leaves, in the order of the trees. */
void grove_add_votes(const struct grove *grove, const union cell *const *rows, size_t count,
                     double *sums, size_t class_count);
