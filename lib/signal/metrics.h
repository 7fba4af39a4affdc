/* Looks columns up in the table of what metrics mean. No other code knows a metric by its name. */
#pragma once

#include "collector/meanings.h"
#include "frame/schema.h"

enum { MAX_MEANINGS = 4, DEVICE_NAME_BYTES = 256 };

/* One quantity that a column gives. */
struct meaning {
    size_t quantity;
    enum metric_type type;
    double scale;
    char device[DEVICE_NAME_BYTES]; /* empty if the column names none */
};

enum column_nature {
    NATURE_UNKNOWN,
    NATURE_GAUGE,
    NATURE_COUNTER,
    NATURE_AMBIGUOUS, /* named like a collector's counter, but not among that collector's columns */
    NATURE_LIKELY_COUNTER, /* named as counters are by convention; only counters.h gives this */
};

enum size_unit { SIZE_NONE, SIZE_BYTES, SIZE_KIBIBYTES };

struct column_meaning {
    enum column_nature nature;
    enum size_unit size_unit; /* of a column that holds an amount of memory or storage */
    size_t group; /* the place of its group in the table, where the earlier is preferred */
    size_t count;
    struct meaning meanings[MAX_MEANINGS];
};

/* `schema` holds the column's neighbours, which tell whose metric an ambiguous name is, and may be
 * NULL. A signal's own name, with or without a DEVICE: before it, means that signal. */
void metric_look_up(const struct schema *schema, const char *column, struct column_meaning *found);

/* Returns whether the name of a column that the table does not know suggests memory in use. */
bool is_named_like_memory(const char *column);

/* Returns whether a GPU's metric holds one of the numbers by which DCGM says that it has no value.
 * LDMS writes them as they are. */
bool is_dcgm_blank(double value);

/* Returns the table's group at this place, or NULL past the last. */
const struct metric_group *metric_group_at(size_t place);
