/* Builds a table row by row from single values, for a tool that describes or sums up. */
#pragma once

#include "frame/sink.h"

/* Zeroed, but for `out`, at the start. The first failure sticks, and report_end returns it. */
struct report {
    struct sink *out;
    struct schema *schema;
    struct field *fields;
    union cell *cells;
    size_t filled;
    bool failed;
    struct error error;
};

/* Starts a new table, to which columns are then added. */
void report_begin(struct report *report);
void report_add_key(struct report *report, const char *name);
void report_add_text(struct report *report, const char *name);
void report_add_number(struct report *report, const char *name);

/* Fill the next column. A row is written when its last column is, and its texts must live till
 * then. */
void report_text(struct report *report, const char *text);
void report_number(struct report *report, double number);

MUST_CHECK int report_end(struct report *report, struct error *err);
