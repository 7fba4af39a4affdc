/* A long table has a row for each time, node and metric, and one column of values. */
#pragma once

#include "collector/readings.h"

/* Zeroed means that no table is bound. */
struct long_form {
    struct schema *schema;
    const struct column *metric, *value; /* NULL if the table is of another shape */
    size_t time_slot, node_slot, job_slot;
    struct buf name;
};

void long_form_bind(struct long_form *form, const struct schema *schema);
void long_form_free(struct long_form *form);

/* Returns the name of the wide column for a row's value: its metric, after its device if it has
 * one. The name is valid until the next call. */
const char *long_form_name(struct long_form *form, const struct row *row);
MUST_CHECK int long_form_add(struct long_form *form, const struct row *row, struct readings *to,
                             struct error *err);
