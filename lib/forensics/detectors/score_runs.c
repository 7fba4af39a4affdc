#include "forensics/detectors/score_runs.h"

/* More metrics are weighed than are kept, as the first rows may not show the leading one. */
enum { WEIGHED = 4 * MOST_BLAMED };

struct blame {
    struct difference peak;
    double weight;
};

struct alarm_run {
    struct detection detection;
    char *evidence; /* at the highest score */
    struct blame blames[WEIGHED];
    size_t blame_count;
};

static int by_weight(const void *left, const void *right)
{
    const struct blame *a = left, *b = right;
    return ORDER(b->weight, a->weight) ?: ORDER(a->peak.metric, b->peak.metric);
}

static void free_alarm(struct score_runs *self)
{
    if (self->alarm)
        free(self->alarm->evidence);
    free(self->alarm);
    self->alarm = NULL;
}

void score_runs_close(struct score_runs *self, struct investigation *investigation)
{
    struct alarm_run *alarm = self->alarm;
    if (!alarm)
        return;
    struct detection *detection = &alarm->detection;
    qsort(alarm->blames, alarm->blame_count, sizeof *alarm->blames, by_weight);
    detection->blamed_count = min_size(alarm->blame_count, MOST_BLAMED);
    for (size_t i = 0; i < detection->blamed_count; i++)
        detection->blamed[i] = alarm->blames[i].peak;
    detection->evidence = alarm->evidence;
    if (detection->strength >= investigation->options->threshold / USUAL_THRESHOLD)
        investigation_list_detection(investigation, &self->detections, *detection);
    free_alarm(self);
}

static void add_blame(struct alarm_run *alarm, const struct metric_table *metrics,
                      const struct deviation *deviation)
{
    size_t metric = names_find(&metrics->names, deviation->metric), at = 0;
    while (at < alarm->blame_count && alarm->blames[at].peak.metric != metric)
        at++;
    if (metric == NOT_FOUND || at == WEIGHED)
        return;
    alarm->blame_count += at == alarm->blame_count;
    struct blame *blame = &alarm->blames[at];
    blame->weight += deviation->size;
    if (deviation->size > blame->peak.effect)
        blame->peak = (struct difference){metric,
                                          deviation->kind,
                                          deviation->size,
                                          deviation->value,
                                          deviation->low,
                                          deviation->high,
                                          false};
}

/* The name of a column, unlike a signal's, may hold another user's. */
const char *shown_sentence(const struct investigation *investigation, enum origin origin,
                           struct anomaly_report *report)
{
    anomaly_explain(report, true);
    const struct deviation *first = report->count > 0 ? report->deviations : NULL;
    if (investigation->options->job &&
        (!first || !(first->size > 0) || signal_find(first->metric) == NOT_FOUND))
        return origin == BY_PEERS ? "It was unlike the job's other nodes" : NULL;
    return report->sentence;
}

static struct alarm_run *open_alarm(enum origin origin, struct span span)
{
    struct alarm_run *alarm = NEW(struct alarm_run, 1);
    alarm->detection =
        (struct detection){.origin = origin,
                           .assessment = {SEVERITY_WARNING, SCOPE_NODE,
                                          origin == BY_PEERS ? ACTION_NOTIFY : ACTION_NONE},
                           .span = span,
                           .verdict = VERDICT_ANOMALOUS};
    return alarm;
}

/* An alarm outlasts its cause, so the detection ends with the last score above the threshold. */
void score_runs_take(struct score_runs *self, struct investigation *investigation,
                     enum origin origin, struct anomaly_report *report, struct span span)
{
    bool is_alarm = report && is_anomalous(report);
    if (self->alarm && (!is_alarm || span.start < self->alarm->detection.span.start))
        score_runs_close(self, investigation);
    if (!is_alarm)
        return;
    if (!self->alarm)
        self->alarm = open_alarm(origin, (struct span){fmin(report->since, span.start), span.end});
    struct detection *detection = &self->alarm->detection;
    double strength = report->score / report->threshold;
    if (!(strength > 1))
        return;
    detection->span.end = span.end;
    if (strength > detection->strength) {
        detection->strength = strength;
        detection->confidence = anomaly_confidence(report);
        replace_text(&self->alarm->evidence, shown_sentence(investigation, origin, report));
    }
    anomaly_explain(report, false);
    for (size_t i = 0; i < min_size(report->count, MOST_BLAMED); i++)
        if (report->deviations[i].size > 0)
            add_blame(self->alarm, &investigation->metrics, &report->deviations[i]);
}

void score_runs_free(struct score_runs *self)
{
    free_alarm(self);
    free(self->detections.items);
}
