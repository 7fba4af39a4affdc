/* A detection is a span of one node in which one detector saw something. */
#pragma once

#include "detect/anomaly/deviation.h"
#include "detect/check/rules.h"
#include "frame/keys.h"
#include "frame/service_state.h"

enum { MOST_BLAMED = 6, MOST_RANKED = 10 };

enum origin {
    BY_CHECK,
    BY_EVENT,
    BY_STATE,    /* a service's, in Nagios */
    BY_OPERATOR, /* who drained the node */
    BY_GAP,
    BY_MODEL,
    /* These three cannot name a fault. */
    BY_DETECTOR,
    BY_PEERS,
    BY_EXCURSION,
};

/* What the analysis has made of a detection. */
enum disposition {
    UNREPORTED, /* it may still be context */
    IN_FINDING,
    DROPPED,
    SCHEDULED, /* a line of context stands for all its recurrences */
};

/* How a metric differs in some span from a reference. */
struct difference {
    size_t metric;
    enum deviation_kind kind;
    double effect, value, low, high;
    bool lacks_past; /* all of the reference is later, so nothing rose or fell */
};

/* Its texts belong to the investigation, so equal ones are the same pointer. Any but the verdict
 * may be NULL. */
struct detection {
    enum origin origin;
    struct assessment assessment; /* with info it is context, and makes no finding */
    struct span span;
    const char *verdict, *evidence, *culprit, *advice;
    const struct check *check; /* that describes the verdict, or NULL */
    const char *event;         /* its kind, as tsevents names it */
    const char *job, *user;    /* whose process or limit it is about */
    enum service_state state;  /* of a service */
    double confidence;
    double strength;  /* how many times its threshold a score reached, or 0 */
    bool is_instant;  /* it has a time rather than edges */
    bool is_standing; /* it fills most of the log, so what happens meanwhile is another matter */
    enum disposition disposition;

    /* Of a check. */
    const char *program, *device;
    size_t run;        /* alike while the check has held at some level, without a break; from 1 */
    double raised;     /* when the watch would have told of it at this severity */
    bool is_rise;      /* all its conditions were trends */
    bool is_warm_up;   /* and it levelled off in good time */
    double kept_until; /* the time up to which most of that rise was still there */

    struct difference blamed[MOST_BLAMED]; /* by the detector, the most blamed first */
    size_t blamed_count;
    struct difference reasons[MOST_RANKED]; /* what visibly differs, one of each family */
    size_t reason_count;
    bool is_shown_by_first; /* that reason is the fault itself, and not only of its time */
};

/* Zeroed means empty. */
struct detection_list {
    struct detection *items;
    size_t count, capacity;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the name is declared
#define FOR_EACH_DETECTION(name, list)                                                             \
    for (struct detection *name = (list)->items; name != (list)->items + (list)->count; name++)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool is_unnamed(const struct detection *detection)
{
    return detection->origin >= BY_DETECTOR;
}

/* Returns whether it shows harm, and is more than unusual. */
static inline bool is_harm(const struct detection *detection)
{
    return is_fault(detection->assessment) &&
           (detection->origin < BY_MODEL || detection->assessment.action != ACTION_NONE);
}

static inline enum subsystem subsystem_of(const struct detection *detection)
{
    if (detection->check)
        return detection->check->subsystem;
    return detection->origin > BY_CHECK && detection->origin <= BY_GAP ? SUBSYSTEM_MACHINE
                                                                       : SUBSYSTEM_NONE;
}

/* Returns whether work was lost or a part has failed, which nothing can make ordinary. */
static inline bool is_failure(const struct detection *detection)
{
    return detection->origin == BY_OPERATOR || detection->assessment.action == ACTION_DRAIN ||
           (detection->check && detection->assessment.severity == SEVERITY_CRITICAL &&
            (detection->is_instant || subsystem_of(detection) == SUBSYSTEM_MACHINE));
}
