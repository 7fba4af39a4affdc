/* The state of a monitor's service, with the codes and names of Nagios. */
#pragma once

#include "frame/assessment.h"

enum service_state { STATE_OK, STATE_WARNING, STATE_CRITICAL, STATE_UNKNOWN };

/* The list ends with NULL. */
extern const char *const service_state_names[];

static inline enum service_state state_of_severity(enum severity severity)
{
    return severity == SEVERITY_CRITICAL  ? STATE_CRITICAL
           : severity == SEVERITY_WARNING ? STATE_WARNING
                                          : STATE_OK;
}

/* A service's name does not tell whether its fault would harm a job, so none drains. */
static inline struct assessment service_assessment(enum severity severity)
{
    return (struct assessment){severity, SCOPE_NODE,
                               severity >= SEVERITY_WARNING ? ACTION_NOTIFY : ACTION_NONE};
}
