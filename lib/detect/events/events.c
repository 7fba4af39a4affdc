#include "detect/events/events.h"

#include <poll.h>

#include "base/clock.h"
#include "base/note.h"
#include "base/stop.h"
#include "detect/events/event_rows.h"
#include "detect/events/event_sorter.h"
#include "stream/set_keys.h"
#include "stream/source_name.h"

/* Among several inputs, pipes get this many seconds to deliver their past before any is written. */
static const double backlog_wait = 2;
/* Live logs are a little out of step. A larger step back is worth a note. */
static const double tolerated_disorder = 60;

struct log {
    struct events *events;
    char *node;                /* for events that name none, or NULL */
    struct log_source *source; /* NULL once it has ended */
};

struct events {
    const struct events_options *options;
    struct sink *sink;
    struct schema *schema;
    struct set_keys set_keys;
    struct event_sorter sorter;
    struct log *logs;
    size_t count;
    double latest; /* of the events written */
    bool noted_disorder;
};

static int write_event(void *context, const struct event *event, struct error *err)
{
    struct events *self = context;
    if (self->count > 1 && event->time < self->latest - tolerated_disorder &&
        !self->noted_disorder) {
        note("a pipe gave an event after later ones were written; --sort waits for all of them");
        self->noted_disorder = true;
    }
    self->latest = fmax(self->latest, event->time);
    struct field fields[1 + EVENT_TEXTS];
    struct row row = event_as_row(event, self->schema, fields);
    return set_keys_apply(&self->set_keys, &row, err) < 0 ? -1 : sink_row(self->sink, &row, err);
}

/* A single log keeps the order of its lines, so that a pipe and a file give the same rows. */
static int take_event(void *context, const struct event *found, struct error *err)
{
    struct log *log = context;
    struct events *self = log->events;
    struct event event = *found;
    event.texts[EVENT_NODE] = text_or(event.texts[EVENT_NODE], log->node);
    if (self->count == 1 && !self->options->sort && !log_source_has_jobs(log->source))
        return write_event(self, &event, err);
    return event_sorter_add(&self->sorter, &event, (size_t)(log - self->logs), err);
}

static int write_held(struct events *self, struct error *err)
{
    return event_sorter_drain(&self->sorter, (struct event_sink){write_event, self}, err);
}

static int read_waiting(struct log *log, struct error *err)
{
    enum read_status status = log->source ? log_source_read(log->source, err) : READ_WOULD_BLOCK;
    /* The kernel's buffer never ends, so all of it is what it holds now. */
    if (status == READ_END ||
        (log->source && status == READ_WOULD_BLOCK && log->events->options->sort &&
         log_source_input(log->source)->is_kmsg)) {
        if (log->events->options->extent)
            log_source_cover(log->source, log->events->options->extent);
        log_source_close(log->source);
        log->source = NULL;
    }
    return status == READ_FAILED ? -1 : 0;
}

/* Files are read one at a time, so only pipes stay open. */
static int open_logs(struct events *self, struct error *err)
{
    const struct events_options *options = self->options;
    for (size_t i = 0; i < self->count; i++) {
        struct log *log = &self->logs[i];
        const char *path = "-";
        log->events = self;
        log->node =
            options->paths->count ? split_source_name(options->paths->items[i], &path) : NULL;
        log->source =
            log_source_open(path, &options->reading, (struct event_sink){take_event, log}, err);
        if (!log->source || read_waiting(log, err) < 0)
            return -1;
    }
    return 0;
}

static int follow_pipes(struct events *self, struct pollfd *watched, struct error *err)
{
    const struct events_options *options = self->options;
    for (double live_from = monotonic_seconds() + backlog_wait;;) {
        size_t open = 0;
        bool holds = options->sort;
        for (struct log *log = self->logs; log < self->logs + self->count; log++) {
            if (read_waiting(log, err) < 0)
                return -1;
            if (log->source) {
                watched[open++] = (struct pollfd){log_source_input(log->source)->fd, POLLIN, 0};
                holds |= log_source_has_jobs(log->source);
            }
        }
        if (open == 0)
            return 0;
        double wait = live_from - monotonic_seconds();
        if ((!holds && wait <= 0 && write_held(self, err) < 0) ||
            (options->idle && options->idle(options->context, err) < 0))
            return -1;
        watched[open] = (struct pollfd){stop_descriptor(), POLLIN, 0};
        poll(watched, open + 1, wait > 0 ? (int)ceil(wait * 1000) : -1);
    }
}

int events_run(const struct events_options *options, struct sink *sink, struct error *err)
{
    size_t count = max_size(options->paths->count, 1);
    struct events self = {.options = options,
                          .sink = sink,
                          .schema = event_schema(),
                          .set_keys = {.settings = options->settings},
                          .logs = NEW(struct log, count),
                          .count = count,
                          .latest = -INFINITY};
    struct pollfd *watched = NEW(struct pollfd, count + 1);
    bool done = set_keys_bind(&self.set_keys, self.schema, err) == 0 &&
                open_logs(&self, err) == 0 && follow_pipes(&self, watched, err) == 0 &&
                write_held(&self, err) == 0 &&
                (sink->schema_id || sink_header(sink, self.set_keys.schema, err) == 0);
    for (size_t i = 0; i < count; i++) {
        if (self.logs[i].source)
            log_source_close(self.logs[i].source);
        free(self.logs[i].node);
    }
    free(self.logs);
    free(watched);
    event_sorter_free(&self.sorter);
    set_keys_free(&self.set_keys);
    schema_release(self.schema);
    return done ? 0 : -1;
}
