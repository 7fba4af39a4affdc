#include "forensics/investigate.h"

#include "base/note.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "forensics/analysis/around.h"
#include "forensics/analysis/classify.h"
#include "forensics/analysis/context.h"
#include "forensics/analysis/correlate.h"
#include "forensics/analysis/explain.h"
#include "forensics/analysis/narrative.h"
#include "forensics/analysis/recurrence.h"
#include "forensics/analysis/suppress.h"
#include "forensics/detectors/event_logs.h"
#include "forensics/detectors/excursions.h"
#include "forensics/detectors/gaps.h"
#include "forensics/detectors/given_findings.h"
#include "forensics/detectors/model_episodes.h"
#include "forensics/detectors/related_events.h"
#include "forensics/detectors/sample_stage.h"
#include "forensics/detectors/service_states.h"
#include "forensics/job/privacy.h"
#include "forensics/needed_spans.h"
#include "series/input/log_reading.h"

enum { FEWEST_SAMPLES = 3, SAMPLES_OF_A_HINT = 20 };

static size_t samples_in(const struct investigation *self, struct span span)
{
    size_t count = 0;
    for (size_t node = 0; node < self->node_names.count; node++) {
        struct rows rows = trace_rows(trace_of(self, node), span);
        count += rows.end - rows.first;
    }
    return count;
}

static int check_coverage(struct investigation *self, struct error *err)
{
    const struct forensics_options *options = self->options;
    size_t count = samples_in(self, options->looked);
    if (count < FEWEST_SAMPLES && !self->has_event_logs && !self->has_states &&
        !self->has_findings && !is_accounted(options->job))
        return fail(err,
                    "it takes three samples to compare, and the log has %zu; give a longer one, "
                    "or check --since and --where",
                    count);
    if (count > 0 && count < SAMPLES_OF_A_HINT && !is_accounted(options->job))
        add_line(&self->remarks, "With only %zu samples, take this as a hint.", count);
    if (has_healthy_span(options) && samples_in(self, options->healthy) < FEWEST_SAMPLES)
        return fail(
            err,
            "the healthy span holds fewer than three samples of the log; check its times and zone");
    if (options->around < self->extent.start || options->around > self->extent.end)
        return fail(err,
                    "the log runs from %s, and --around is outside it; check its time and zone",
                    phrase_span(&self->extent, self->extent.start, self->extent.end, NAN).text);
    return 0;
}

static int read_samples(struct investigation *self, struct log_set *logs, bool runs_detectors,
                        struct writer *out, struct error *err)
{
    struct sink *detections = sample_stage_new(self, runs_detectors);
    const struct job_record *job = self->options->job;
    struct sink *mask = job ? privacy_stage_new(job, detections) : NULL;
    struct sink *filter = filter_new(&self->options->filtering, mask ? mask : detections, err);
    struct span needed = span_to_read(self->options);
    const struct span *given = logs->reading.needed_span;
    if (!given && (isfinite(needed.start) || isfinite(needed.end)))
        logs->reading.needed_span = &needed;
    long left_out = filter ? log_set_read_samples(logs, false, filter, out, err) : -1;
    logs->reading.needed_span = given;
    int status = left_out < 0 ? -1 : sink_finish(detections, err);
    self->mistimed_rows += status == 0 ? (size_t)left_out : 0;
    if (self->mistimed_rows)
        add_line(&self->remarks, "Left out %zu row%s with a wrong time, or none.",
                 self->mistimed_rows, plural(self->mistimed_rows));
    sink_free(filter);
    sink_free(mask);
    sink_free(detections);
    return status;
}

static int read_logs(struct investigation *self, struct log_set *logs, bool runs_detectors,
                     struct writer *out, struct error *err)
{
    if (rules_load(&self->rules, &self->options->rules, NULL, err) < 0 ||
        read_samples(self, logs, runs_detectors, out, err) < 0)
        return -1;
    for (size_t node = 0; node < self->node_names.count; node++) {
        const struct trace *trace = trace_of(self, node);
        if (trace->count > 0)
            investigation_cover(self, trace_span(trace));
        self->extent.period = fmax(self->extent.period, trace->period);
    }
    for (size_t i = 0; i < logs->count; i++)
        if (logs->files[i].probe.kind == LOG_OF_STATES &&
            read_state_table(self, logs, &logs->files[i], err) < 0)
            return -1;
    if (read_events(self, logs, err) < 0 || read_given_findings(self, logs, err) < 0)
        return -1;
    if (unread_lines())
        add_line(&self->remarks, "Left out %zu line%s that could not be read.", unread_lines(),
                 plural(unread_lines()));
    return check_coverage(self, err);
}

static int by_time(const void *left, const void *right)
{
    const struct detection *a = left, *b = right;
    int order = compare_doubles(&a->span.start, &b->span.start);
    order = order ? order : (int)a->origin - (int)b->origin;
    order = order ? order : compare_assessments(b->assessment, a->assessment);
    order = order ? order : strcmp(text_or(a->culprit, ""), text_or(b->culprit, ""));
    return order ? order : strcmp(text_or(a->evidence, ""), text_or(b->evidence, ""));
}

static void sort_by_time(struct detection_list *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, by_time);
}

/* A fault of a service or a check that fills most of a log is a condition of the node. */
static void mark_standing(const struct investigation *self, size_t node,
                          struct detection_list *list)
{
    const struct trace *trace = trace_of(self, node);
    struct span all =
        trace->count ? trace_span(trace) : (struct span){self->extent.start, self->extent.end};
    FOR_EACH_DETECTION(detection, list) {
        struct span *span = &detection->span;
        if (detection->origin == BY_CHECK)
            span->start = fmax(span->start, fmin(all.start, span->end));
        detection->is_standing |= detection->origin <= BY_OPERATOR &&
                                  span->start <= all.start + node_tolerance(self, node) &&
                                  span_length(*span) > fmax(span_length(all) / 2, 3600);
    }
}

/* Cuts the finding to the times that are asked for. One that only touches them is left out. */
static bool is_looked_at(struct finding *finding, const void *investigation)
{
    const struct investigation *self = investigation;
    struct span looked = self->options->looked;
    double least = fmin(span_length(finding->span),
                        fmin(node_tolerance(self, finding->node) / 3, span_length(looked) / 2));
    finding->span =
        (struct span){fmax(finding->span.start, looked.start), fmin(finding->span.end, looked.end)};
    return span_length(finding->span) >= least;
}

/* Each stage has a file in analysis/, whose header says what it takes and gives. These change only
 * the node's own detections. */
static void weigh_detections(void *investigation, size_t node, unsigned worker)
{
    const struct investigation *self = investigation;
    struct detection_list *detections = &self->nodes[node].detections;
    (void)worker;
    mark_standing(self, node, detections);
    sort_by_time(detections);
    suppress_warm_ups(detections, node_tolerance(self, node));
    explain(self, node, detections);
    sort_by_time(detections);
    suppress_normal_load(self, node, detections);
}

static struct finding_list analyse_node(struct investigation *self, size_t node)
{
    const struct forensics_options *options = self->options;
    struct detection_list *detections = &self->nodes[node].detections;
    double tolerance = node_tolerance(self, node);
    suppress_scheduled(self, node, detections);

    struct finding_list findings = correlate(detections, tolerance);
    suppress_flapping_services(self, node, &findings);
    for (struct finding *finding = findings.items; finding != findings.items + findings.count;
         finding++) {
        finding->node = node;
        classify(finding, tolerance);
        /* A model has seen it, and has no class for it. */
        if (is_unnamed(finding->lead) && options->verdicts && has_healthy_span(options))
            finding->verdict = VERDICT_UNKNOWN;
        narrate(self, finding);
    }
    if (!isnan(options->around))
        look_around(self, node, &findings);
    finding_list_filter(&findings, is_looked_at, self);
    return findings;
}

static bool is_of_job(struct finding *finding, const void *investigation)
{
    const struct investigation *self = investigation;
    struct span span = span_on_node(self, finding->node);
    bool is_record = self->options->job->nodes.count > 0;
    /* A part that has failed may be what stops the next job. */
    if (finding->assessment.action == ACTION_DRAIN)
        span.start -= JOB_LOOKS_BACK;
    span.end += node_tolerance(self, finding->node);
    return (is_harm(finding->lead) || !is_record) && finding->span.start <= span.end &&
           finding->span.end > span.start;
}

/* The other nodes have shown which faults were shared. */
static void narrow_to_job(struct investigation *self)
{
    finding_list_filter(&self->findings, is_of_job, self);
    find_incidents(self);
    struct span all = span_of_job(self);
    if (all.start < INFINITY)
        self->extent = (struct extent){all.start, isfinite(all.end) ? all.end : self->extent.end,
                                       self->extent.period};
}

static void set_logs_of_nodes(struct investigation *self)
{
    struct span looked = self->options->looked;
    for (size_t node = 0; node < self->node_names.count; node++) {
        const struct trace *trace = trace_of(self, node);
        if (trace->count || self->nodes[node].log.end == 0)
            self->nodes[node].log = (struct extent){
                fmax(trace->count ? trace_span(trace).start : self->extent.start, looked.start),
                fmin(self->extent.end, looked.end), trace->period};
    }
}

static void analyse(struct investigation *self)
{
    struct finding_list *all = &self->findings;
    job_list_finish(&self->jobs);
    find_gaps(self);
    find_excursions(self);
    relate_events(self);
    if (self->options->job)
        hide_other_users(self);
    set_logs_of_nodes(self);
    finding_list_filter(all, is_looked_at, self);
    parallel_for(self->options->threads, self->node_names.count, weigh_detections, self);
    for (size_t node = 0; node < self->node_names.count; node++) {
        struct finding_list own = analyse_node(self, node);
        RESERVE(all->items, all->capacity, all->count + own.count + 1);
        for (size_t i = 0; i < own.count; i++)
            all->items[all->count++] = own.items[i];
        free(own.items);
    }
    rank_findings(all);
    find_incidents(self);
    if (self->options->job)
        narrow_to_job(self);
    self->extent.start = fmax(self->extent.start, self->options->looked.start);
    self->extent.end = fmax(fmin(self->extent.end, self->options->looked.end), self->extent.start);
    add_context(self);
}

int gather_detections(struct investigation *self, struct log_set *logs, struct writer *out,
                      struct error *err)
{
    self->extent = (struct extent){NAN, NAN, 0};
    self->rules.messages.trusts_any_log = true;
    if (read_logs(self, logs, false, out, err) < 0)
        return -1;
    set_logs_of_nodes(self);
    for (size_t node = 0; node < self->node_names.count; node++)
        sort_by_time(&self->nodes[node].detections);
    return 0;
}

int investigate(struct investigation *self, struct log_set *logs, struct writer *out,
                struct error *err)
{
    struct report model = {0};
    self->extent = (struct extent){NAN, NAN, 0};
    self->normal_class = text_or(self->options->normal_class, VERDICT_HEALTHY);
    int status = self->options->verdicts ? read_model_episodes(self->options, &model, err) : 0;
    if (status == 0)
        status = read_logs(self, logs, true, out, err);
    if (status == 0 && self->options->verdicts)
        add_model_episodes(self, &model);
    report_free(&model);
    if (status == 0)
        analyse(self);
    return status;
}
