/* Events as the rows that tsevents writes. */
#pragma once

#include "detect/events/event.h"

struct schema *event_schema(void);
/* `fields` is filled, and is the row's. */
struct row event_as_row(const struct event *event, const struct schema *schema,
                        struct field fields[1 + EVENT_TEXTS]);

/* Each is NOT_FOUND if the rows lack it. */
struct event_slots {
    size_t time, texts[EVENT_TEXTS];
};

/* Returns whether the rows are events. */
bool event_slots_bind(struct event_slots *slots, const struct schema *schema);
struct event event_of_row(const struct row *row, const struct event_slots *slots);
