/* An incident is the findings that share a cause, on one node or on many. */
#pragma once

#include "forensics/finding.h"

struct investigation;

struct incident {
    struct finding **members; /* the gravest first */
    size_t count, node_count;
    const struct finding *lead; /* the cause, where that is told from its symptoms */
    struct span span;
    const char *hosts;
    const char *summary; /* what befell them together; NULL for one node */
    bool is_common;      /* it is no fault of any one node or job */
};

/* Zeroed means empty. */
struct incident_list {
    struct incident *items;
    size_t count;
    struct finding **members; /* of all */
};

/* The findings must be ranked, and stay where they are from then on. Gives each its incident, and
 * the scope `shared` if its node went down with others. */
void find_incidents(struct investigation *investigation);
/* Adds the host list of the nodes whose findings pass the test, which may be NULL. Returns their
 * number. */
size_t add_hosts(struct buf *to, const struct investigation *investigation,
                 const struct incident *incident,
                 bool (*passes)(const struct investigation *, const struct finding *));
void incident_list_free(struct incident_list *list);
