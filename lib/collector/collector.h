/* A collector is a program that samples a node. Each folder NAME beside this file defines
 * NAME_collector, which has the formats that it writes and what its metrics mean. The Makefile
 * lists the folders. */
#pragma once

#include "collector/meanings.h"

enum { MAX_COLLECTOR_FORMATS = 4 };

struct collector {
    /* Where two know a column or give a signal, the lower counts. With none it comes last. */
    unsigned rank;
    const struct metric_group *groups; /* ended by a zeroed one */
    /* Rows for whole families of names, which take no column that any `groups` know; or NULL. */
    const struct metric_group *families;
    /* None, if it writes CSV or another collector's format. */
    const struct collector_format *formats[MAX_COLLECTOR_FORMATS];
};

/* Returns the collector at this place in the order of ranks, or NULL past the last. */
const struct collector *collector_at(size_t place);
