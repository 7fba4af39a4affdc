/* The stage that turns samples into a verdict for each node and step. */
#pragma once

#include "detect/check/checker.h"
#include "detect/events/event_feed.h"
#include "frame/keys.h"
#include "frame/sink.h"
#include "series/conversion/signal_options.h"

struct check_options {
    struct signal_options signals;
    double step; /* 0 for the period or 5 s, whichever is longer */
    unsigned
        threads; /* as in struct step_options; with `events` or `take_results` there are none */
    bool writes_states, writes_detail;
    bool takes_shortcuts;      /* of the conditions that have `now` */
    double since;              /* a step that ends by then gives no row; 0 for none */
    struct event_feed *events; /* or NULL */
    bool has_several_nodes;    /* so none gets the events that name no node */
    /* If this is set, it gets each step's results, and no row is written. `results` has one for
     * each check, or is NULL if no sample has come. The caller then also gives the advice on
     * signals. */
    void (*take_results)(void *context, const char *node, struct span step,
                         struct check_result *results);
    void *context;
};

/* The rules and the options must outlive it. */
struct sink *check_stage_new(const struct rules *rules, const struct check_options *options,
                             struct sink *next);
