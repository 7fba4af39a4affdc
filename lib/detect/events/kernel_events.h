/* Finds the events in the entries of one kernel log, syslog or journal. */
#pragma once

#include "detect/events/event.h"
#include "detect/events/messages.h"
#include "format/log_clock.h"

struct kernel_events;

struct kernel_events *kernel_events_new(const struct input *in, struct log_dates dates,
                                        const struct messages *messages, struct event_sink sink);
void kernel_events_free(struct kernel_events *self);

MUST_CHECK int kernel_events_add(struct kernel_events *self, const struct log_line *line,
                                 struct error *err);
/* Says that the entries from here on come as the kernel writes them. */
void kernel_events_date_by_arrival(struct kernel_events *self);
/* Says that the next entry is of a new boot. */
void kernel_events_mark_boot(struct kernel_events *self);
void kernel_events_cover(const struct kernel_events *self, struct log_extent *extent);
/* Notes the repeats that were left out, and a log in which the kernel says nothing. */
void kernel_events_report(const struct kernel_events *self);
