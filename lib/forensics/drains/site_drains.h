/* The times for which a site took its nodes out of service. */
#pragma once

#include "forensics/investigation.h"
#include "series/input/log_set.h"

struct site_drain {
    size_t node;
    struct span span;
    const char *reason; /* or NULL */
};

/* Zeroed means empty. */
struct site_drains {
    struct site_drain *items; /* by node and time; those that overlap are one */
    size_t count, capacity;
    size_t unobserved; /* that began at a time or on a node that the logs do not cover */
};

/* Takes them from the set's tables of drains, from Nagios's downtimes, and from the states that
 * mark a drain. The detections must be gathered. */
MUST_CHECK int site_drains_read(struct site_drains *drains, struct investigation *investigation,
                                const struct log_set *logs, struct error *err);
/* Returns the node's first drain that ends at this time or later, or NULL. */
const struct site_drain *site_drain_from(const struct site_drains *drains, size_t node,
                                         double time);
