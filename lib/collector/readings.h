/* Parsed values, before they are assembled into rows. A reading holds the values of one node at one
 * time. Columns are added as they appear. */
#pragma once

#include "base/buf.h"
#include "frame/declared_types.h"
#include "frame/row.h"

struct reading_column {
    const char *name;
    bool is_key, has_value, holds_text;
    /* These two are the assembler's. */
    bool is_retired;
    uint64_t last_seen;
};

struct reading_value {
    uint32_t column;
    bool is_given, is_text;
    union {
        double number;
        char *text;
    };
};

struct reading {
    double time;
    size_t first_value;
    uint32_t value_count, source;
};

struct reading_source {
    char *node, *job;
};

/* Zeroed means empty. */
struct readings {
    struct reading *items;
    size_t count, capacity;
    struct reading_value *values;
    size_t value_count, value_capacity;
    struct names column_names, source_names;
    struct reading_column *columns;
    struct reading_source *sources;
    size_t column_capacity, source_capacity;
    struct names declared[DECLARED_TYPES];
    bool columns_changed;
    size_t columns_taken; /* by the assembler */
    bool has_retired;     /* some columns are no longer shown */
    struct buf name;
};

void readings_free(struct readings *readings);
/* Keeps only the first `count` readings. */
void readings_truncate(struct readings *readings, size_t count);
void reading_value_clear(struct reading_value *value);

/* Adds a column before it has a value, to fix its position. */
MUST_CHECK int readings_declare(struct readings *readings, const char *name, struct error *err);
/* Does the same for a column of text. */
MUST_CHECK int readings_declare_text(struct readings *readings, const char *name,
                                     struct error *err);
/* Says what the columns of this name, whatever their labels, hold. */
void readings_declare_type(struct readings *readings, const char *metric, enum declared_type type);
/* Returns the number of the column of a metric, which is added if it is new, or NOT_FOUND on an
 * error. */
size_t readings_column(struct readings *readings, const char *name, struct error *err);
/* Keeps only the columns of keys. No reading may be waiting, and numbers of columns are void. */
void readings_forget_metrics(struct readings *readings);
/* Starts a reading. The node and the job may be NULL, and the time NaN. */
MUST_CHECK int reading_start(struct readings *readings, const char *node, const char *job,
                             double time, struct error *err);
MUST_CHECK int reading_add_key(struct readings *readings, const char *name, struct field value,
                               struct error *err);
/* Adds a value to the column DEVICE:NAME, or NAME if the device is NULL or empty. The first value
 * decides whether the column holds numbers or text. */
MUST_CHECK int reading_add(struct readings *readings, const char *device, const char *name,
                           struct field value, struct error *err);
/* Adds a number to a column from readings_column, which must hold no text. */
void reading_add_at(struct readings *readings, size_t column, double number);
/* Does what reading_add does for a cell's text, with either decimal mark. */
MUST_CHECK int reading_add_cell(struct readings *readings, const char *device, const char *name,
                                const char *text, struct error *err);
/* Parses a number as that does. A missing one is NaN. */
bool parse_reading(const char *text, const char *name, double *number);
