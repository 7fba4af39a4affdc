/* The columns in which tsproc --usage lists who uses most of the node, such as
 * user1_cores::top. */
#pragma once

#include "frame/schema.h"

enum usage_table { USAGE_BY_PROGRAM, USAGE_BY_USER, USAGE_BY_JOB, USAGE_TABLES };
enum { MOST_USAGE_ROWS = 6 };

/* The texts come first. */
enum usage_part {
    USE_COMMAND,
    USE_USER,
    USE_JOB,
    USE_PROCESSES,
    USE_CORES,
    USE_BYTES,
    USE_IO,
    USE_PARTS
};

struct use {
    const char *texts[USE_PROCESSES]; /* each may be NULL */
    double amounts[USE_PARTS];        /* from USE_PROCESSES on; the I/O is in bytes a second */
};

size_t usage_rows(enum usage_table table);
/* Returns NULL if the table has no such part. The caller frees the name. */
char *usage_column_name(enum usage_table table, size_t row, enum usage_part part);
