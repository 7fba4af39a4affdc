/* What a user asks of an investigation. */
#pragma once

#include "detect/check/rules.h"
#include "forensics/job/record.h"
#include "frame/keys.h"
#include "series/conversion/signal_options.h"
#include "stream/filter.h"

#define USUAL_THRESHOLD 3

struct forensics_options {
    struct filter_options filtering; /* with no times */
    struct text_list counters;
    struct signal_options signals;
    struct rule_files rules;
    double boot;         /* for a log of uptimes, or NaN */
    struct span looked;  /* the times to report on; an open end is infinite */
    struct span healthy; /* both are infinite if none is known */
    double around;       /* or NaN */
    double threshold;
    unsigned threads;
    size_t window_samples, max_gap;
    double window_seconds;
    const char *verdicts; /* the file of a model's predictions, or NULL */
    const char *normal_class;
    /* If set, only this job is told of, and nothing of other users is kept. */
    const struct job_record *job;
};

static inline struct forensics_options usual_forensics_options(void)
{
    struct span always = {-INFINITY, INFINITY};
    return (struct forensics_options){.boot = NAN,
                                      .looked = always,
                                      .healthy = always,
                                      .around = NAN,
                                      .threshold = USUAL_THRESHOLD,
                                      .max_gap = 3};
}

/* Returns the conditions on the node, which hold for logs other than samples too. The caller frees
 * their list. */
static inline struct filter_options node_filter(const struct forensics_options *options)
{
    struct filter_options filter = {0};
    for (size_t i = 0; i < options->filtering.conditions.count; i++)
        if (glob_matches("node[ =!<>]*", options->filtering.conditions.items[i]))
            list_add(&filter.conditions, options->filtering.conditions.items[i]);
    return filter;
}

static inline bool has_healthy_span(const struct forensics_options *options)
{
    return isfinite(options->healthy.start) || isfinite(options->healthy.end);
}

static inline bool may_tell_of_job(const struct forensics_options *options, const char *id)
{
    return !options->job || same_text(id, options->job->id);
}
