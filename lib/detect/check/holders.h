/* The process that holds each job and GPU of a node, as its latest sample names it. */
#pragma once

#include "detect/check/culprits.h"

/* Zeroed means that the stream has none. */
struct holder_columns {
    struct names devices;
    const struct column *(*of)[LEADER_PARTS];
};

void holder_columns_bind(struct holder_columns *columns, const struct schema *schema);
void holder_columns_free(struct holder_columns *columns);

/* Zeroed means empty. */
struct holders {
    struct holder {
        char *device;
        struct culprit process;
    } * items;
    size_t count;
};

void holders_take(struct holders *holders, const struct holder_columns *columns,
                  const struct row *row);
/* Returns NULL if the device has none. The result is valid until the next sample. */
const struct culprit *holder_of(const struct holders *holders, const char *device);
void holders_free(struct holders *holders);
