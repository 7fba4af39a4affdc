/* Gives the rows of several streams one schema, which has the columns of all. */
#pragma once

#include "frame/row.h"

/* Zeroed means empty. */
struct row_union {
    struct schema *schema;
    struct field *fields;
    union cell *cells;
};

/* One stream's part in it. Zeroed at the start. */
struct union_member {
    struct schema *schema;
    size_t *columns; /* the number of each among the union's */
};

/* Takes the member's next schema. Fails if a column has text here and numbers elsewhere. */
MUST_CHECK int row_union_bind(struct row_union *all, struct union_member *member,
                              const struct schema *schema, struct error *err);
/* The result is valid until the next call. */
struct row row_union_widen(struct row_union *all, const struct union_member *member,
                           const struct row *row);
void union_member_free(struct union_member *member);
void row_union_free(struct row_union *all);
