#include "detect/baseline/watcher.h"

#include "detect/baseline/learning.h"
#include "detect/no_data.h"

/* A float holds this, and the difference of two such values. */
static const double largest_value = 1e37;

int watch_columns(struct metric_columns *columns, const struct stepper *stepper,
                  const struct schema *schema, struct error *err)
{
    /* Among several nodes, a metric that the header lacks may be another's. */
    const struct series_table *nodes = &stepper->order.nodes;
    metric_columns_bind(columns, schema, nodes->count == 1 ? nodes->oldest->time : NAN);
    return columns->table.names.count > 0
               ? 0
               : fail(err, "no column holds numbers; check the header and the separator");
}

/* Returns whether the step has any value, or would have if its counters had a second sample. */
static bool observe(struct observation *observation, const struct step_event *event)
{
    struct watched_node *node = (struct watched_node *)event->node;
    bool has_values = false;
    observation_start(observation, node->means.count, event->span.start, event->step);
    baseline_widen(&node->baseline, node->means.count);
    metric_means_settle(&node->means);
    for (size_t i = 0; i < node->means.count; i++) {
        struct metric_mean *mean = &node->means.items[i];
        if (mean->change == METRIC_REPLACED)
            baseline_forget_metric(&node->baseline, i);
        else if (mean->change != METRIC_UNCHANGED)
            baseline_reset_metric(&node->baseline, i,
                                  mean->change == METRIC_STARTED_COUNTING ? 0 : NAN);
        mean->change = METRIC_UNCHANGED;
        double value = running_mean_take(&mean->step);
        has_values |=
            !isnan(value) || (mean->history.has_value && mean->history.time == event->time);
        value = fabs(value) > largest_value ? copysign(largest_value, value) : value;
        FLOAT_AT(observation->values, i) = (float)value;
    }
    for (size_t i = 0; baseline_refit_is_due(&node->baseline) && i < node->means.count; i++)
        FLOAT_AT(observation->resolutions, i) =
            (float)metric_mean_resolution(&node->means.items[i], event->period);
    return has_values;
}

static void explain(struct anomaly_report *report, bool wants_sentence)
{
    struct watcher *watcher = report->source;
    struct explanation *explanation = &watcher->explanation;
    const struct baseline *baseline = &watcher->node->baseline;
    explanation->count = 0;
    if (baseline->verdict == IS_ANOMALOUS || baseline->verdict == IS_ACCEPTED ||
        (baseline->verdict != IS_LEARNING && watcher->reasons))
        explain_step(explanation, watcher->columns, watcher->node, &watcher->observation,
                     watcher->reasons);
    report->deviations = explanation->deviations;
    report->count = explanation->count;
    report->total = total_size(report->deviations, report->count);
    report->sentence = wants_sentence ? say_verdict(explanation, baseline) : NULL;
}

static struct anomaly_report report_verdict(const struct baseline *baseline)
{
    bool is_learning = baseline->steps == 0 || baseline->verdict == IS_LEARNING;
    bool is_alarm = baseline->verdict == IS_ANOMALOUS;
    return (struct anomaly_report){
        .verdict = is_learning ? VERDICT_LEARNING
                   : is_alarm  ? VERDICT_ANOMALOUS
                               : VERDICT_HEALTHY,
        .score = is_learning ? NAN : baseline->score,
        .threshold = is_learning ? NAN : baseline->applied_threshold,
        .since = is_alarm || baseline->verdict == IS_ACCEPTED ? baseline->episode.start : NAN};
}

/* A step with no sample keeps the verdict of the one before, until the samples are overdue. */
static struct anomaly_report report_unjudged(struct watcher *watcher,
                                             const struct step_event *event)
{
    struct watched_node *node = (struct watched_node *)event->node;
    if (event->samples > 0 || event->has_just_stopped)
        node->no_data_since = fmin(node->no_data_since,
                                   event->samples ? event->span.start : event_silent_since(event));
    struct anomaly_report report = isnan(node->no_data_since)
                                       ? report_verdict(&node->baseline)
                                       : no_data_report(NULL, node->no_data_since);
    report.sentence =
        event->samples == 0 && !event->is_silent
            ? VERDICT_IS_KEPT
            : say_no_data(&watcher->explanation.sentence,
                          event->is_silent ? NO_SAMPLE_HAS_COME : "No metric has had a value",
                          event->span.end - node->no_data_since);
    return report;
}

bool watcher_take(struct watcher *watcher, const struct metric_columns *columns,
                  const struct watching *options, const struct step_event *event,
                  struct anomaly_report *report)
{
    struct watched_node *node = (struct watched_node *)event->node;
    if (event->restarts)
        watched_node_restart(node);
    if (event->row)
        metric_means_add(&node->means, columns, event->row, event->time, event->spacing);
    if (!event->closes)
        return false;
    if (event->samples == 0 || !observe(&watcher->observation, event)) {
        *report = report_unjudged(watcher, event);
        return true;
    }
    node->no_data_since = NAN;
    baseline_judge(&node->baseline, &watcher->observation, &options->baseline);
    watcher->columns = columns;
    watcher->node = node;
    watcher->reasons = options->reasons;
    *report = report_verdict(&node->baseline);
    report->explain = explain;
    report->source = watcher;
    return true;
}

void watcher_free(struct watcher *watcher)
{
    observation_free(&watcher->observation);
    explanation_free(&watcher->explanation);
}

void watched_node_restart(struct watched_node *node)
{
    metric_means_restart(&node->means);
    node->no_data_since = NAN;
}

void watched_node_free(struct watched_node *node)
{
    metric_means_free(&node->means);
    baseline_free(&node->baseline);
}
