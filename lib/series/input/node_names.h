/* Gives a node one name, where some logs add its domain and others do not. */
#pragma once

#include "base/names.h"

/* Zeroed means empty. */
struct node_names {
    struct names hosts; /* the names so far, up to their first dots */
    char **first;       /* by host, the whole name that came first */
    size_t capacity;
};

/* Returns the name under which the node is known, which lasts as long as `name` and the table do.
 * n07 and n07.cluster are one node, and n07.a and n07.b are two. */
const char *node_names_settle(struct node_names *names, const char *name);
void node_names_free(struct node_names *names);
