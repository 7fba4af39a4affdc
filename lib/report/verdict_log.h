/* All the verdicts of a stream of predictions, with their reasons, sorted by node and time. */
#pragma once

#include "frame/assessment.h"
#include "frame/prediction.h"
#include "stream/reader.h"

/* One reason of one prediction. See struct reason. */
struct attribution {
    size_t metric, feature; /* among the log's `terms`; the feature may be NOT_FOUND */
    double share, effect, value, low, high;
};

/* Returns whether the reason is a state, such as ssh=CRITICAL, which has only a name and a share.
 * Its other columns are absent, or empty if it is a row of an earlier report. */
static inline bool attribution_is_state(const struct attribution *attribution)
{
    return attribution->feature == NOT_FOUND && isnan(attribution->effect) &&
           isnan(attribution->value);
}

struct predicted_window {
    size_t node, verdict; /* among the log's `nodes` and `verdicts` */
    double start, end, confidence;
    double score;
    double score_ratio;       /* the anomaly score divided by its threshold, or NaN */
    double fault_probability; /* 1 minus the probability of the normal class, or NaN */
    size_t first_attribution, attribution_count;
    double since;                     /* when its fault began, or NaN */
    size_t evidence, culprit, advice; /* among the log's `statements`, or NOT_FOUND */
    struct assessment assessment;
};

/* The number of the normal class among a log's verdicts, whatever its name. */
enum { HEALTHY_VERDICT };

/* Zeroed means empty. */
struct verdict_log {
    struct names nodes; /* "" stands for none */
    struct names verdicts, terms, statements;
    bool has_evidence;   /* some header had that column */
    bool is_of_steps;    /* every header had step verdicts */
    bool is_of_detector; /* and a score */
    struct predicted_window *windows;
    struct attribution *attributions;
    size_t count, capacity, attribution_count, attribution_capacity;
};

/* Fails if there is no verdict. Free the log either way. `healthy` is the value of --healthy, or
 * NULL. */
MUST_CHECK int verdict_log_read(struct verdict_log *log, struct reader *in, const char *healthy,
                                struct error *err);
void verdict_log_free(struct verdict_log *log);
