/* Hands out the events of some logs node by node and in order of time, as the samples reach them.
 */
#pragma once

#include "base/text_list.h"
#include "detect/events/log_source.h"

struct event_feed;

/* Each of the paths is FILE or NODE=FILE. With `is_live` it reads what has come so far, and else to
 * the end. The paths and the options must outlive the result. */
struct event_feed *event_feed_open(const struct text_list *paths, const struct log_reading *reading,
                                   bool is_live, struct error *err);
void event_feed_free(struct event_feed *feed);

/* Reads what has come since. A log that fails is given up with a note, as the samples go on. */
void event_feed_poll(struct event_feed *feed);
/* Gives the node's next event from before the time, which is valid until the next call. `node` may
 * be NULL. With `is_alone` the node also gets the events that name none; if it has no name, all. */
bool event_feed_next(struct event_feed *feed, const char *node, bool is_alone, double before,
                     struct event *event);
/* Does the same for any node. */
bool event_feed_next_of_any(struct event_feed *feed, struct event *event);
/* Returns whether some log is of this node, or may be. */
bool event_feed_covers(const struct event_feed *feed, const char *node, bool is_alone);
bool event_feed_has_nameless(const struct event_feed *feed);
/* Returns how many events with a verdict have not been handed out. */
size_t event_feed_left_over(const struct event_feed *feed);
