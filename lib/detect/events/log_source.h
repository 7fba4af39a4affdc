/* The events of one file or pipe, whose format is recognised by its content. */
#pragma once

#include "detect/events/event.h"
#include "detect/events/messages.h"
#include "format/log_clock.h"

struct log_source;

struct log_reading {
    const struct messages *messages;
    const char *header; /* a file whose first line is the header of sacct's output, or NULL */
    struct log_dates dates;
};

/* The path and the messages must outlive the source. */
struct log_source *log_source_open(const char *path, const struct log_reading *reading,
                                   struct event_sink sink, struct error *err);
void log_source_close(struct log_source *source);

/* Returns whether the file's first line is that of a log of events. */
bool starts_as_event_log(const char *path);

/* Emits the events of all the input that is waiting. Returns READ_END, READ_WOULD_BLOCK or
 * READ_FAILED. */
MUST_CHECK enum read_status log_source_read(struct log_source *source, struct error *err);
const struct input *log_source_input(const struct log_source *source);
/* Returns whether it has turned out to be sacct's, whose events are in no order of time. */
bool log_source_has_jobs(const struct log_source *source);
/* Widens the extent to hold the lines so far. */
void log_source_cover(const struct log_source *source, struct log_extent *extent);
