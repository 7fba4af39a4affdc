#include "frame/assessment.h"

#include "base/names.h"

const char *const severity_names[] = {NULL, "info", "warning", "critical", NULL};
const char *const scope_names[] = {NULL, "node", "job", "shared", NULL};
const char *const action_names[] = {NULL, "none", "notify", "drain", NULL};

unsigned assessment_code(const char *const *names, const char *name)
{
    size_t place = name ? text_index(names + 1, name) : NOT_FOUND;
    return place == NOT_FOUND ? 0 : (unsigned)place + 1;
}

struct assessment assessment_named(const char *severity, const char *scope, const char *action)
{
    return (struct assessment){assessment_code(severity_names, severity),
                               assessment_code(scope_names, scope),
                               assessment_code(action_names, action)};
}

void add_assessment_words(struct buf *to, struct assessment assessment)
{
    static const char *const severities[] = {"", "Info", "Warning", "Critical"};
    static const char *const scopes[] = {"", ", a fault of the node", ", a program's own doing",
                                         ", a fault of something shared"};
    static const char *const actions[] = {"", ": no action", ": notify", ": drain it"};
    buf_add_format(to, "%s%s%s", severities[assessment.severity], scopes[assessment.scope],
                   actions[assessment.action]);
}
