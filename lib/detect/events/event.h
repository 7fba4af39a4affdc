/* One event of a log, and the interface of whatever takes events. */
#pragma once

#include "base/error.h"
#include "frame/assessment.h"
#include "frame/keys.h"

/* In the order of the columns. */
enum event_text {
    EVENT_NODE,
    EVENT_JOB,
    EVENT_KIND,
    EVENT_SEVERITY,
    EVENT_VERDICT,
    EVENT_CULPRIT,
    EVENT_EVIDENCE,
    EVENT_SCOPE,
    EVENT_ACTION,
    EVENT_TEXTS
};

struct event {
    double time;                    /* NaN if it is not known */
    const char *texts[EVENT_TEXTS]; /* UTF-8, or NULL */
};

static inline void event_assess(struct event *event, struct assessment assessment)
{
    event->texts[EVENT_SEVERITY] = severity_names[assessment.severity];
    event->texts[EVENT_SCOPE] = scope_names[assessment.scope];
    event->texts[EVENT_ACTION] = action_names[assessment.action];
}

static inline struct assessment event_assessment(const struct event *event)
{
    return assessment_named(event->texts[EVENT_SEVERITY], event->texts[EVENT_SCOPE],
                            event->texts[EVENT_ACTION]);
}

/* What some logs cover, whether or not they hold events. The span starts as NaN. */
struct log_extent {
    struct span span;
    struct names hosts; /* those of each log's first and last lines */
};

/* The event is valid only during the call. */
struct event_sink {
    int (*take)(void *context, const struct event *event, struct error *err);
    void *context;
};

MUST_CHECK static inline int event_emit(struct event_sink sink, const struct event *event,
                                        struct error *err)
{
    return sink.take(sink.context, event, err);
}
