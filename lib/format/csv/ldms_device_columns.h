/* Which columns of an LDMS store name a line's device, and which hold that device's metrics. */
#pragma once

#include "base/buf.h"
#include "frame/row.h"

struct device_columns {
    struct schema *schema; /* NULL if its lines name no device */
    const struct column *name, *port;
    const char *name_prefix; /* goes before a device's number */
    bool may_be_plain;       /* a table that has no devices may have such a name too */
    size_t prefix_length;    /* of a list's name and the mark after it; 0 if the lines are sets */
    const struct column **shared, **members; /* the numbers of the whole sample, and of a device */
    size_t shared_count, member_count;
};

/* Returns the column that numbers a list's entries, or NULL. */
const struct column *list_index_of(const struct schema *schema, size_t *list_name_length);
/* Without `takes_all`, only a list that has such a column counts. */
struct device_columns device_columns_of(const struct schema *schema, bool takes_all);
void device_columns_free(struct device_columns *columns);

/* Returns a name such as ib0, gpu1 or mlx5_0.1, which it writes into `name`. */
const char *device_columns_name(const struct device_columns *columns, const struct row *row,
                                struct buf *name);
