/* How grave a fault is, whose it is, and what to do about it. */
#pragma once

#include <stdbool.h>

#include "base/buf.h"
#include "base/cstring.h"

#define COLUMN_SEVERITY "severity"
#define COLUMN_SCOPE "scope"
#define COLUMN_ACTION "action"

/* In each, 0 means that it is not stated. */
enum severity { SEVERITY_UNSTATED, SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL };
enum fault_scope { SCOPE_UNSTATED, SCOPE_NODE, SCOPE_JOB, SCOPE_SHARED };
enum action { ACTION_UNSTATED, ACTION_NONE, ACTION_NOTIFY, ACTION_DRAIN };

struct assessment {
    enum severity severity;
    enum fault_scope scope;
    enum action action;
};

/* Each list starts with NULL, for what is not stated, and ends with it. */
extern const char *const severity_names[], *const scope_names[], *const action_names[];

/* Returns the place of a name in one of those lists, or 0. The name may be NULL. */
unsigned assessment_code(const char *const *names, const char *name);
struct assessment assessment_named(const char *severity, const char *scope, const char *action);
/* Adds "Critical, a fault of the node: drain it". */
void add_assessment_words(struct buf *to, struct assessment assessment);

static inline bool is_fault(struct assessment assessment)
{
    return assessment.severity >= SEVERITY_WARNING;
}

/* What the column `confidence` holds for it, which is no probability. */
static inline double severity_confidence(enum severity severity)
{
    return severity == SEVERITY_CRITICAL ? 1 : 0.75;
}

/* Returns the assessment of a fault that is silenced, or that has turned out to be harmless. */
static inline struct assessment lowered_to_info(struct assessment assessment)
{
    return (struct assessment){SEVERITY_INFO, assessment.scope, ACTION_NONE};
}

/* Positive if `a` is the graver. A drain comes first, so that no other fault can hide it. */
static inline int compare_assessments(struct assessment a, struct assessment b)
{
    int drains = (a.action == ACTION_DRAIN) - (b.action == ACTION_DRAIN);
    return drains ? drains : (int)a.severity - (int)b.severity;
}

/* Returns whether a consumer that was told `before` must be told again. */
static inline bool is_reassessed(struct assessment before, struct assessment now)
{
    return before.severity != now.severity || before.scope != now.scope ||
           before.action != now.action;
}
