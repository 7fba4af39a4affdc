/* Builds a row from named values, and a new schema whenever the names differ from the last row's.
 * Zeroed means empty. */
#pragma once

#include "base/buf.h"
#include "frame/row.h"

struct sample {
    /* Each column's type and flags in one byte, then its name and a NUL. */
    struct buf columns, schema_columns;
    union cell *cells;
    struct field *fields;
    size_t cell_count, cell_capacity, field_count, field_capacity;
    bool *is_repeat; /* for each cell, whether an earlier one has its name */
    struct schema *schema;
};

void sample_clear(struct sample *sample);
void sample_free(struct sample *sample);

/* These two borrow the text, which may be NULL. */
void sample_add_key(struct sample *sample, const char *name, struct field value);
void sample_add_text(struct sample *sample, const char *name, const char *text);

/* These two add the column DEVICE:METRIC::SOURCE; the device and the source may be NULL. A device
 * that the kernel lists twice, as it may while its list changes, counts once. */
void sample_add_count(struct sample *sample, const char *device, const char *metric,
                      const char *source, uint64_t value);
void sample_add_number(struct sample *sample, const char *device, const char *metric,
                       const char *source, double value);

/* Returns the value of an integer column that has been added, or NaN. */
double sample_find(const struct sample *sample, const char *name);

/* The row is valid until the sample is cleared. */
MUST_CHECK int sample_finish(struct sample *sample, struct row *row, struct error *err);
