/* Judges nodes by their baselines, an event at a time. */
#pragma once

#include "detect/anomaly/anomaly_row.h"
#include "detect/baseline/explain.h"

#define USUAL_FALSE_ALARMS 0.5 /* a day on a node */

struct watching {
    struct baseline_options baseline;
    size_t reasons;
};

/* The room of one thread. Zeroed means empty. */
struct watcher {
    struct observation observation;
    struct explanation explanation;
    /* These are of the latest step. */
    const struct metric_columns *columns;
    struct watched_node *node;
    size_t reasons;
};

/* Binds the columns of a stepper's new header. */
MUST_CHECK int watch_columns(struct metric_columns *columns, const struct stepper *stepper,
                             const struct schema *schema, struct error *err);
/* The event's node must start with a struct watched_node. Returns whether a step has ended, and
 * then sets the report. */
bool watcher_take(struct watcher *watcher, const struct metric_columns *columns,
                  const struct watching *options, const struct step_event *event,
                  struct anomaly_report *report);
void watcher_free(struct watcher *watcher);
/* What watcher_take does at an event that restarts. */
void watched_node_restart(struct watched_node *node);
void watched_node_free(struct watched_node *node);
