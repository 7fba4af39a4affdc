#include "detect/events/event_rows.h"

static const char *const names[EVENT_TEXTS] = {
    "node", "job", "event", "severity", "verdict", "culprit", "evidence", "scope", "action"};

struct schema *event_schema(void)
{
    struct schema *schema = schema_new(KIND_TABLE);
    schema_append(schema, "time", TYPE_DOUBLE, ROLE_KEY);
    for (size_t i = 0; i < EVENT_TEXTS; i++)
        schema_append(schema, names[i], TYPE_TEXT, i <= EVENT_JOB ? ROLE_KEY : ROLE_VALUE);
    return schema;
}

struct row event_as_row(const struct event *event, const struct schema *schema,
                        struct field fields[1 + EVENT_TEXTS])
{
    fields[0] = (struct field){NULL, event->time};
    for (size_t i = 0; i < EVENT_TEXTS; i++)
        fields[1 + i] = (struct field){event->texts[i], NAN};
    return (struct row){schema, fields, NULL};
}

bool event_slots_bind(struct event_slots *slots, const struct schema *schema)
{
    slots->time = key_slots_of(schema).time;
    for (size_t i = 0; i < EVENT_TEXTS; i++)
        slots->texts[i] = schema_field(schema, names[i]);
    return slots->time != NOT_FOUND && slots->texts[EVENT_KIND] != NOT_FOUND &&
           slots->texts[EVENT_SEVERITY] != NOT_FOUND;
}

struct event event_of_row(const struct row *row, const struct event_slots *slots)
{
    struct event event = {.time = row_time(row, slots->time)};
    for (size_t i = 0; i < EVENT_TEXTS; i++)
        event.texts[i] = row_text(row, slots->texts[i]);
    event.texts[EVENT_KIND] = text_or(event.texts[EVENT_KIND], "unknown");
    return event;
}
