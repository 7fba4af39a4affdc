/* LDMS writes a line for each entry of a list, and some samplers a line for each GPU, file system
 * or port. This folds the lines of one node and instant into one row, with columns DEVICE:METRIC.
 */
#pragma once

#include "frame/row.h"
#include "io/input.h"

struct ldms_devices;

struct line_source {
    /* Gives a header before the first row and whenever the columns change. */
    enum read_status (*next)(void *context, bool wait, struct row *row, struct error *err);
    void (*locate)(void *context, struct error *err);
    void *context;
};

/* Without `folds_all` it folds only a list whose lines are numbered, as those make no sense alone.
 * A table whose column of names may mean something else passes unchanged for as long as no node has
 * a second device. */
struct ldms_devices *ldms_devices_new(struct line_source lines, bool folds_all);
/* Returns whether the rows of the latest header pass unchanged. */
bool ldms_devices_passes(const struct ldms_devices *folder);
void ldms_devices_free(struct ldms_devices *folder);

/* Reads as the source does. Rows that name no device pass unchanged. */
MUST_CHECK enum read_status ldms_devices_next(struct ldms_devices *folder, bool wait,
                                              struct row *row, struct error *err);
