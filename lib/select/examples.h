/* Reads labelled rows of features for whatever learns from them. The first header fixes the
 * columns. */
#pragma once

#include "frame/binding.h"

/* Zeroed means empty. */
struct examples {
    struct schema *columns; /* just the numbers, with the recipe */
    struct names classes;
    struct binding binding;
    size_t label_slot;
    double *values; /* of the latest labelled row */
    size_t labelled, unlabelled;
};

MUST_CHECK int examples_bind(struct examples *examples, const struct schema *schema,
                             struct error *err);
/* Numbers the classes from 0 as they come. */
MUST_CHECK int examples_class(struct examples *examples, const char *label, size_t *class_id,
                              struct error *err);
/* As examples_read, but leaves the values where they lie. */
MUST_CHECK int examples_label(struct examples *examples, const struct row *row, size_t *class_id,
                              struct error *err);
/* Returns 1 and the class's number for a labelled row, 0 for another. */
MUST_CHECK int examples_read(struct examples *examples, const struct row *row, size_t *class_id,
                             struct error *err);
/* Fails unless there were two classes or more. */
MUST_CHECK int examples_check(const struct examples *examples, struct error *err);
void examples_free(struct examples *examples);
