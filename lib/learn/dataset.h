/* The labelled rows that a trainer learns from, in memory. */
#pragma once

#include "select/examples.h"
#include "stream/reader.h"

struct dataset {
    struct sink sink;
    struct examples examples; /* its classes are in alphabetical order */
    size_t rows, width, capacity;
    double *values; /* row by row */
    uint16_t *classes;
};

/* Fails unless there are two classes or more. Free it either way. */
MUST_CHECK int dataset_load(struct dataset *data, struct reader *in, struct error *err);
void dataset_free(struct dataset *data);
