/* The table of the kernel's messages that matter, and what each one means. */
#pragma once

#include <stddef.h>

#include "frame/assessment.h"
#include "signal/xid.h"

/* What a message does besides giving its event. The roles in an OOM report come last, and the kills
 * last among them. */
enum rule_role {
    RULE_PLAIN,
    RULE_NODE_WIDE,      /* its repeats are one event even if they name other culprits */
    RULE_BOOT,           /* likewise, and it starts a new boot */
    RULE_LINK,           /* it is never a repeat, as the last one gives the link's state */
    RULE_CORRECTED,      /* it counts %n errors towards a storm */
    RULE_XID,            /* the Xid %k decides its type and its evidence */
    RULE_OOM_START,      /* an OOM report begins */
    RULE_OOM_CGROUP,     /* the next kill is in the cgroup %t */
    RULE_OOM_LIMIT,      /* and a cgroup's limit is its cause */
    RULE_OOM_NUMA,       /* or its binding to the NUMA nodes %w is */
    RULE_OOM_GROUP,      /* all processes of the cgroup %t are killed */
    RULE_OOM_KILL,       /* it takes the job and the cause from those lines */
    RULE_OOM_LIMIT_KILL, /* likewise, but it gives a cgroup's limit as the cause itself */
};

struct event_type {
    const char *kind, *verdict;
    struct assessment assessment;
};

/* pattern.h describes the pattern and the two templates. */
struct kernel_rule {
    const char *pattern;
    const struct event_type *type; /* NULL if the message is no event */
    const char *culprit, *evidence;
    enum rule_role role;
};

/* The first rule that matches applies. */
extern const struct kernel_rule kernel_rules[];
extern const size_t kernel_rule_count;

/* By enum xid_class. */
extern const struct event_type *const xid_events[];
/* The journal can show a boot without the kernel's first message. */
extern const struct event_type boot_event;
/* What corrected memory errors become when they are many. */
extern const struct event_type corrected_storm;
