/* Reads several logs, and writes their events as rows in order of time. */
#pragma once

#include "base/text_list.h"
#include "detect/events/log_source.h"
#include "frame/sink.h"

struct events_options {
    const struct text_list *paths;    /* each is FILE or NODE=FILE; none means standard input */
    const struct text_list *settings; /* KEY=VALUE, given to every row */
    struct log_reading reading;
    bool sort;                 /* read all input to its end first */
    struct log_extent *extent; /* to widen, or NULL */
    /* Called before waiting for input, if it is not NULL. */
    int (*idle)(void *context, struct error *err);
    void *context;
};

MUST_CHECK int events_run(const struct events_options *options, struct sink *sink,
                          struct error *err);
