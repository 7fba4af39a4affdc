/* The stage that compares each node with the others of its job or group. */
#pragma once

#include "frame/sink.h"
#include "series/conversion/signal_options.h"

struct peer_options {
    struct signal_options signals;
    double step;    /* 0 for the period or 5 s, whichever is longer */
    const char *by; /* the column that names a node's group; NULL for its job */
    size_t reasons;
    unsigned threads;
};

/* The options must outlive it. */
struct sink *peer_stage_new(const struct peer_options *options, struct sink *next);
