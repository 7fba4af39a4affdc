/* Episodes, which are periods of one verdict on one node, and the metrics that explain them. */
#pragma once

#include "report/verdict_log.h"

enum { MAX_TOP_METRICS = 16 };

struct narrative_line {
    double time;
    const char *text;
    bool is_essential; /* a short account keeps it */
    bool tells_lead;
};

/* A metric's attributions, aggregated over an episode. */
struct top_metric {
    struct attribution peak; /* the one of greatest effect, but with the mean share */
    size_t times_first;      /* windows in which it was the first reason */

    /* The rest comes from the samples. */
    double scale; /* turns a counter's increase per period into a rate per second; else 1 */
    bool differenced;
    size_t group;   /* the first of the top metrics that it correlates with; perhaps itself */
    double typical; /* its median in the episode, scaled, or NaN */
    double healthy_low, healthy_high; /* of the healthy samples around it, scaled */
};

struct episode {
    size_t node, verdict;
    size_t first, count; /* of the log's windows */
    double start, end;
    double confidence, score_ratio; /* the mean and the greatest */
    struct top_metric top_metrics[MAX_TOP_METRICS];
    size_t top_count;
    struct narrative_line evidence;
    const char *culprit, *advice; /* in the log, like that; NULL if its rows have none */
    struct assessment assessment; /* of its gravest row */

    bool detailed;   /* it is among the most severe, which are shown in full */
    double from, to; /* the span of its samples */
    double *samples; /* in time order: each is a time, then a scaled value for each top metric */
    size_t sample_count, sample_capacity;
};

/* The time that a report covers. */
struct extent {
    double start, end;
    double period; /* of the samples; 0 if it is not known */
};

struct report {
    struct verdict_log log;
    struct episode *episodes; /* by node and time */
    size_t count, capacity;
    const struct episode *gravest;
    size_t brief_alarms; /* too short to be episodes */
    /* Only if there are no episodes: the whole log of the node most likely at fault. */
    struct episode *all_clear;
    struct extent extent;
};

/* Finds the episodes of at least `least` windows, and marks the `detailed` most severe. A `least`
 * of 0 means 2, or 1 for tscheck's rows, which have already waited out brief alarms. */
void report_find_episodes(struct report *report, size_t least, size_t detailed);
void report_free(struct report *report);

/* Returns whether a window continues the one before it, on the same node and with no gap. */
bool window_follows(const struct verdict_log *log, size_t at);

static inline const double *sample_of(const struct episode *episode, size_t at)
{
    return episode->samples + at * (1 + episode->top_count);
}
