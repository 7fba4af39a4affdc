/* A row is a view: its keys and texts as fields, its numbers as cells. */
#pragma once

#include <math.h>

#include "frame/schema.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "cells are read in place, which needs a little-endian machine"
#endif

struct field {
    const char *text; /* NULL if missing */
    double number;    /* of a time key; NaN if missing */
};

#define MISSING_FIELD ((struct field){NULL, NAN})

/* Packed, as cells are used where they lie in the input. */
union __attribute__((packed, may_alias)) cell {
    double real;
    uint64_t count;
};

/* A missing cell has the bits of NaN, whichever its type. */
#define MISSING_COUNT UINT64_C(0x7ff8000000000000)

struct row {
    const struct schema *schema;
    const struct field *fields;
    const union cell *cells; /* schema->depth runs of schema->width: a window is sample by sample */
};

static inline const union cell *as_cells(const double *values)
{
    return (const union cell *)values;
}

static inline double cell_number(union cell cell, enum column_type type)
{
    return type == TYPE_COUNTER && cell.count != MISSING_COUNT ? (double)cell.count : cell.real;
}

/* These two take NOT_FOUND for a slot, and give a missing value. */
static inline const char *row_text(const struct row *row, size_t slot)
{
    return slot == NOT_FOUND ? NULL : row->fields[slot].text;
}

static inline double row_time(const struct row *row, size_t slot)
{
    return slot == NOT_FOUND ? NAN : row->fields[slot].number;
}

/* The label to learn from or score against; NULL if there is none or it is "skip". */
const char *row_label(const struct row *row, size_t slot);

/* Copies the keys, in order, for a schema made by schema_with_keys_of. */
void row_copy_keys(const struct row *row, struct field *keys);

/* Copies fields and their texts into one allocation, which the caller frees. */
struct field *fields_clone(const struct field *fields, size_t count);

/* A copy that outlives the read it came from. */
struct row *row_clone(const struct row *row);
void row_free(struct row *row);
