/* LDMS writes a list as one line an entry. Where the entries have no names, this folds the lines of
 * one sample into one row, with the entry's number after each member's name, as for an array. */
#pragma once

#include "frame/row.h"

struct ldms_list;

/* Returns NULL if the schema has no list. */
struct ldms_list *ldms_list_new(const struct schema *schema);
void ldms_list_free(struct ldms_list *folder);

/* Returns whether the row belongs to another sample than the one being gathered. */
bool ldms_list_is_next(const struct ldms_list *folder, const struct row *row);
/* Returns whether a sample is being gathered, and has as many entries as its node's last one had.
 */
bool ldms_list_looks_whole(const struct ldms_list *folder);
MUST_CHECK int ldms_list_add(struct ldms_list *folder, const struct row *row, struct error *err);
/* Gives the gathered sample, valid until the next add. Returns 0 if it has been given. */
MUST_CHECK int ldms_list_take(struct ldms_list *folder, struct row *row, struct error *err);
