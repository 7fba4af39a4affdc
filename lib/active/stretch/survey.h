/* A file of windows as a person would look at it: its series in signals with units, and what the
 * checks and the detector find in them. */
#pragma once

#include "forensics/investigation.h"
#include "frame/sink.h"

/* Windows of one node and job that follow each other without a gap. */
struct surveyed_series {
    size_t node;
    struct span span;
    double window;    /* in seconds */
    struct row *keys; /* of its first window */
};

/* Zeroed at the start. */
struct survey {
    struct forensics_options options;
    struct investigation investigation;
    struct surveyed_series *series;
    size_t count, capacity;
    size_t *shown, shown_count; /* the metrics that stand for all, once the stage is finished */
};

/* Returns the stage that fills the survey with windows. */
struct sink *survey_stage_new(struct survey *survey, bool runs_detectors, struct error *err);
void survey_free(struct survey *survey);

/* Returns the detection that holds for most of the span and over half of it, a check's before a
 * detector's; or NULL. The node may be NOT_FOUND. */
const struct detection *survey_main_detection(const struct survey *survey, size_t node,
                                              struct span span);
/* Returns whether the metric is an amount that a leak fills, so that its growth tells more than its
 * level. */
bool survey_metric_fills(const struct survey *survey, size_t metric);
