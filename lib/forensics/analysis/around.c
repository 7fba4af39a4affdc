#include "forensics/analysis/around.h"

#include "base/quantile.h"
#include "forensics/analysis/classify.h"
#include "forensics/analysis/explain.h"
#include "forensics/analysis/narrative.h"
#include "frame/evidence.h"
#include "series/change_points.h"

/* A person gives the time to a minute or so. */
enum { REACH_ROWS = 10, REACH_SECONDS = 90, MOST_ROWS = 400 };

static double reach_of(const struct trace *trace)
{
    return trace->count ? fmin(fmax(REACH_ROWS * trace->period, REACH_SECONDS),
                               span_length(trace_span(trace)) / 8)
                        : REACH_SECONDS;
}

/* Returns how far the metric often moves in this many rows, anywhere in the log. */
static double usual_change(const float *values, size_t count, size_t lag)
{
    double changes[MOST_ROWS];
    size_t taken = 0;
    for (size_t row = lag; row < count; row += count / MOST_ROWS + 1)
        if (!isnan(values[row] - values[row - lag]))
            changes[taken++] = fabs((double)values[row] - values[row - lag]);
    return taken ? quantile_nearest(changes, taken, 0.8) : 0;
}

struct change {
    struct difference difference;
    size_t row;
};

/* Compares what follows a row with what went before, for a burst and for a new level. */
static void try_row(const struct investigation *investigation, size_t node, size_t metric,
                    size_t row, size_t side, struct change *best)
{
    const struct trace *trace = trace_of(investigation, node);
    double usual = usual_change(trace_values(trace, metric), trace->count, side / 2 + 1);
    const size_t lengths[] = {side, max_size(side / 16, 2)};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct contrast contrast = {
            investigation, node,
            sample_rows((struct rows){row, min_size(row + lengths[i], trace->count)}, NULL,
                        MOST_ROWS),
            sample_rows((struct rows){row - min_size(row, side), row}, NULL, MOST_ROWS),
            i ? 0 : 0.05};
        struct difference found;
        if (metric_differs(&contrast, metric, &found)) {
            double distance = fabs(found.value - (found.kind == RISE ? found.high : found.low));
            found.effect = fmin(found.effect, distance / usual) / (i ? 2 : 1);
            *best = found.effect > fmax(best->difference.effect, 0.5) ? (struct change){found, row}
                                                                      : *best;
        }
        contrast_free(&contrast);
    }
}

static struct change change_of(const struct investigation *investigation, size_t node,
                               size_t metric, struct rows near, size_t side)
{
    const float *values = trace_values(trace_of(investigation, node), metric);
    size_t jump = near.first;
    for (size_t row = near.first + 1; row < near.end; row++)
        if (jump == near.first ||
            fabsf(values[row] - values[row - 1]) > fabsf(values[jump] - values[jump - 1]))
            jump = row;
    const size_t rows[] = {find_step(values, near.first, near.end, 1, -INFINITY, INFINITY),
                           find_step(values, near.first, near.end, -1, -INFINITY, INFINITY), jump,
                           (near.first + near.end) / 2};
    struct change best = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i] != NOT_FOUND)
            try_row(investigation, node, metric, rows[i], side, &best);
    return best;
}

/* Returns the rows close to the clearest change, of which the nearer counts for more. */
static struct rows find_change(const struct investigation *investigation, size_t node,
                               struct span near, size_t side)
{
    const struct trace *trace = trace_of(investigation, node);
    double reach = span_length(near) / 2, middle = near.start + reach, best = 0;
    struct span found = near;
    for (size_t metric = 0; metric < trace->width; metric++) {
        if (!trace_values(trace, metric) || !may_be_reason(investigation, node, metric))
            continue;
        struct change change =
            change_of(investigation, node, metric, trace_rows(trace, near), side);
        double time = trace->times[change.row], close = fmax(reach / 6, 2.5 * trace->period);
        double claim = log1p(change.difference.effect) / (1 + pow(3 * (time - middle) / reach, 2));
        found = claim > best ? (struct span){time - close, time + close} : found;
        best = fmax(best, claim);
    }
    return trace_rows(trace, found);
}

/* Fills the detection's span and reasons. Returns whether anything changed. */
static bool rank_changes(const struct investigation *investigation, size_t node,
                         struct detection *detection, struct span near)
{
    const struct trace *trace = trace_of(investigation, node);
    struct rows rows = trace_rows(trace, near);
    if (rows.first == rows.end)
        return false;
    size_t side = max_size((rows.end - rows.first) / 2, 2);
    rows = find_change(investigation, node, near, side);
    struct difference *found = NEW(struct difference, trace->width + 1);
    size_t *starts = NEW(size_t, trace->width + 1), count = 0;
    for (size_t metric = 0; metric < trace->width; metric++) {
        if (!trace_values(trace, metric) || !may_be_reason(investigation, node, metric))
            continue;
        struct change change = change_of(investigation, node, metric, rows, side);
        found[count] = change.difference;
        starts[metric] = change.row;
        count += change.difference.effect > 0;
    }
    order_differences(&investigation->metrics, found, count);
    /* With no rows to correlate, only the signals are thinned out. */
    detection->reason_count =
        one_of_each_family(&(struct contrast){.investigation = investigation, .node = node}, found,
                           count, detection->reasons);
    if (count > 0) {
        const struct difference *first = &detection->reasons[0];
        const float *values = trace_values(trace, first->metric);
        double edge = first->kind == RISE ? first->high : first->low;
        size_t start = starts[first->metric], end = start + 1;
        while (end < trace->count && !(direction_of(first) * (values[end] - edge) <= 0))
            end++;
        detection->span = (struct span){trace->times[start], trace->times[end - 1] + trace->period};
        detection->strength = first->effect;
        detection->confidence = first->effect / (first->effect + 1);
    }
    free(found);
    free(starts);
    return count > 0;
}

static bool is_near(struct finding *finding, const void *near)
{
    return shared_length(finding->span, *(const struct span *)near) >= 0;
}

void look_around(struct investigation *investigation, size_t node, struct finding_list *findings)
{
    const struct trace *trace = trace_of(investigation, node);
    double reach = reach_of(trace), time = investigation->options->around;
    struct span near = {time - reach, time + reach};
    finding_list_filter(findings, is_near, &near);
    struct detection change = {.origin = BY_EXCURSION,
                               .assessment = ANOMALY_ASSESSMENT,
                               .verdict = VERDICT_ANOMALOUS,
                               .is_shown_by_first = true};
    if (trace->count == 0 || !rank_changes(investigation, node, &change, near))
        return;
    struct finding *finding = NULL;
    for (struct finding *other = findings->items; other != findings->items + findings->count;
         other++)
        if (fabs(other->span.start - change.span.start) <= reach / 2 &&
            (!finding || compare_assessments(other->assessment, finding->assessment) > 0))
            finding = other;
    if (!finding) {
        struct detection *asked = investigation->nodes[node].asked = NEW(struct detection, 1);
        *asked = change;
        finding = finding_list_add(findings, asked);
        finding->node = node;
        classify(finding, node_tolerance(investigation, node));
        narrate(investigation, finding);
    }
    finding->is_asked_for = true;
    finding->reason_count = change.reason_count;
    memcpy(finding->reasons, change.reasons, sizeof change.reasons);
}
