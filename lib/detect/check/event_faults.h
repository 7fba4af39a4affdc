/* The faults of a node that its logs have told of. One that drains lasts until the next boot, and
 * so does one that names the event that ends it, unless that comes. Any other lasts a minute. */
#pragma once

#include "detect/check/check_result.h"
#include "detect/events/event.h"

/* Zeroed means empty. */
struct event_faults {
    struct event_fault *items;
    size_t count;
};

bool event_is_silenced(const struct rules *rules, const char *node, const struct event *event);

/* Returns whether the event is a fault that is new. `node` may be NULL. */
bool event_faults_take(struct event_faults *faults, const struct rules *rules, const char *node,
                       const struct event *event);
/* Ends those from before this time, as the node has booted since. */
void event_faults_end_boot(struct event_faults *faults, double time);
/* Forgets those that are over at this time, and puts each other in the place of its check's result
 * unless that is graver. The results then borrow its texts. */
void event_faults_show(struct event_faults *faults, double time, struct check_result *results);
void event_faults_free(struct event_faults *faults);
