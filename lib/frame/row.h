/* A row holds its keys and texts as fields, and its numbers as cells. It owns none of them. */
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

/* It is packed because cells are read in place, where they may be unaligned. */
union __attribute__((packed, may_alias)) cell {
    double real;
    uint64_t count;
};

/* A cell of the compact form, as it lies in a frame. */
struct __attribute__((packed, may_alias)) compact_cell {
    float real;
};

/* The cells of one row in either form, for the few stages that read both in place. */
struct any_cells {
    const void *cells;
    bool are_compact;
};

static inline double any_cell(struct any_cells row, size_t slot)
{
    return row.are_compact ? ((const struct compact_cell *)row.cells)[slot].real
                           : ((const union cell *)row.cells)[slot].real;
}

/* A missing cell has the bits of NaN, whichever its type. */
#define MISSING_COUNT UINT64_C(0x7ff8000000000000)

struct row {
    const struct schema *schema;
    const struct field *fields;
    const union cell *cells; /* schema->depth samples of schema->width cells each */
};

static inline const union cell *as_cells(const double *values)
{
    return (const union cell *)values;
}

static inline double cell_number(union cell cell, enum column_type type)
{
    return type == TYPE_COUNTER && cell.count != MISSING_COUNT ? (double)cell.count : cell.real;
}

/* Returns NaN if the column is NULL, or holds no numbers. */
static inline double row_number(const struct row *row, const struct column *column)
{
    return column && !column_is_field(column) ? cell_number(row->cells[column->slot], column->type)
                                              : NAN;
}

/* These two return a missing value if the slot is NOT_FOUND. */
static inline const char *row_text(const struct row *row, size_t slot)
{
    return slot == NOT_FOUND ? NULL : row->fields[slot].text;
}

static inline double row_time(const struct row *row, size_t slot)
{
    return slot == NOT_FOUND ? NAN : row->fields[slot].number;
}

/* The label of a row that a person has chosen not to label. */
#define LABEL_SKIP "skip"

/* Returns the label to learn from or score against, or NULL if there is none or it is "skip". */
const char *row_label(const struct row *row, size_t slot);

/* Copies the keys, in order, for a schema made by schema_with_keys_of. */
void row_copy_keys(const struct row *row, struct field *keys);

/* Copies fields and their texts into one allocation, which the caller frees. */
struct field *fields_clone(const struct field *fields, size_t count);

/* Copies the row, but not its schema, into aligned memory of row_bytes. */
struct row *row_copy_into(void *memory, const struct row *row);
size_t row_bytes(const struct row *row);
/* Returns a copy that stays valid after the next read. row_free frees it. */
struct row *row_clone(const struct row *row);
void row_free(struct row *row);
