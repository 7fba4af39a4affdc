#include "forensics/detectors/gaps.h"

#include "base/quantile.h"
#include "frame/evidence.h"
#include "series/overdue.h"
#include "text/units.h"

/* The period may change within a log, so it is that of this many spacings on either side. */
enum { NEARBY = 5 };

/* A sampler that pauses for less than this is busy or restarting, which is only context. */
static const double shortest_outage = 120;

static double spacing_of(const double *times, size_t first, size_t end)
{
    double spacings[NEARBY];
    size_t count = 0;
    for (size_t i = first + 1; i < end; i++)
        spacings[count++] = times[i] - times[i - 1];
    return median(spacings, count, MEDIAN_LOW);
}

static double spacing_before(const double *times, size_t end)
{
    return spacing_of(times, end - min_size(end, NEARBY + 1), end);
}

static bool is_gap(const struct investigation *investigation, double missing, double period)
{
    return missing > samples_overdue_after(period) &&
           missing > ((double)investigation->options->max_gap + 0.5) * period;
}

/* `source` is NULL for the whole node. */
static void add_gap(struct investigation *investigation, size_t node, struct span span,
                    const char *source, const char *ending)
{
    struct buf text = {0};
    buf_add_format(&text, "No sample came%s%s for ", source ? " from " : "", text_or(source, ""));
    add_rounded_duration(&text, span_length(span));
    buf_add_text(&text, ending);
    investigation_add_detection(
        investigation, node,
        (struct detection){.origin = BY_GAP,
                           .assessment = span_length(span) < shortest_outage
                                             ? lowered_to_info(NO_DATA_ASSESSMENT)
                                             : NO_DATA_ASSESSMENT,
                           .span = span,
                           .verdict = VERDICT_NO_DATA,
                           .evidence = buf_text(&text),
                           .culprit = source,
                           .confidence = 1});
    buf_free(&text);
}

static void find_pauses(struct investigation *investigation, size_t node, const double *times,
                        size_t count, const char *source)
{
    const struct trace *trace = trace_of(investigation, node);
    for (size_t i = 1; i < count && count > NEARBY; i++) {
        if (times[i] - times[i - 1] < samples_overdue_after(0))
            continue;
        double period =
            fmax(spacing_before(times, i), spacing_of(times, i, min_size(i + NEARBY + 1, count)));
        struct span span = {times[i - 1] + period, times[i]};
        if (!is_gap(investigation, span_length(span), period))
            continue;
        /* Where the other sources lack as much, the gap is the node's. */
        struct rows others = trace_rows(trace, span);
        if (!source ||
            is_gap(investigation, (double)(others.end - others.first) * trace->period, period))
            add_gap(investigation, node, span, source, "");
    }
}

/* Returns the times of the rows in which a source, or with NOT_FOUND any, has a value. */
static size_t times_with_values(const struct investigation *investigation,
                                const struct trace *trace, size_t source, double *times)
{
    bool *has_value = NEW(bool, trace->count);
    for (size_t metric = 0; metric < trace->width; metric++) {
        const float *values = trace_values(trace, metric);
        if (values &&
            (source == NOT_FOUND || investigation->metrics.items[metric].source == source))
            for (size_t row = 0; row < trace->count; row++)
                has_value[row] |= !isnan(values[row]);
    }
    size_t count = 0;
    for (size_t row = 0; row < trace->count; row++)
        if (has_value[row])
            times[count++] = trace->times[row];
    free(has_value);
    return count;
}

static void find_stop(struct investigation *investigation, size_t node, const double *times,
                      size_t count, const char *source, double end)
{
    double period = spacing_before(times, count);
    /* Files that were copied one after another end a little apart. */
    if (count > 1 && is_gap(investigation, end - times[count - 1] - fmax(period, 45), period))
        add_gap(investigation, node, (struct span){times[count - 1] + period, end}, source,
                " until the log's end");
}

static bool starts_with(struct span own, struct span others)
{
    return own.start - others.start < span_length(own) / 20;
}

/* Returns the time up to which the node should have samples. Logs that did not start together need
 * not end together, and a log of jobs may end with the node's last job. */
static double due_end(const struct investigation *investigation, size_t node, struct span all,
                      struct span together)
{
    struct span own = trace_span(trace_of(investigation, node));
    if (investigation->nodes[node].has_idle_samples && starts_with(own, together))
        return together.end;
    const struct job_span *end = investigation->jobs.items + investigation->jobs.count,
                          *last = NULL;
    for (const struct job_span *job = investigation->jobs.items; job != end; job++)
        if (job->node == node && job->span.start < own.end &&
            job->span.end >= own.end - node_tolerance(investigation, node))
            last = job;
    if (!last)
        return starts_with(own, together) ? together.end : own.end;
    double due = own.end;
    for (const struct job_span *job = investigation->jobs.items; job != end; job++)
        due = job->id == last->id ? fmax(due, fmin(job->span.end, all.end)) : due;
    return due;
}

/* A source that gives way to another has not stopped. */
static bool is_succeeded(const struct investigation *investigation, const struct trace *trace,
                         size_t source, double last)
{
    size_t end = trace_rows(trace, (struct span){-INFINITY, last}).end;
    for (size_t metric = quantity_count; metric < trace->width; metric++) {
        const float *values = trace_values(trace, metric);
        for (size_t row = 0;
             values && investigation->metrics.items[metric].source != source && row < end; row++)
            if (!isnan(values[row]))
                return false;
    }
    return true;
}

static void find_node_gaps(struct investigation *investigation, size_t node, double end)
{
    const struct trace *trace = trace_of(investigation, node);
    const struct names *sources = &investigation->metrics.sources;
    struct span own = trace_span(trace);
    double *times = NEW(double, trace->count);
    size_t count = times_with_values(investigation, trace, NOT_FOUND, times);
    find_pauses(investigation, node, times, count, NULL);
    find_stop(investigation, node, times, count, NULL, end);
    double last = count ? times[count - 1] : own.start;
    for (size_t i = 0; i < sources->count && sources->count > 1; i++) {
        const char *name = sources->items[i] + strspn(sources->items[i], ":");
        count = times_with_values(investigation, trace, i, times);
        find_pauses(investigation, node, times, count, name);
        if (count > 0 && !is_succeeded(investigation, trace, i, times[count - 1]))
            find_stop(investigation, node, times, count, name, last + trace->period);
    }
    free(times);
}

void find_gaps(struct investigation *investigation)
{
    struct span all = {NAN, NAN};
    for (size_t node = 0; node < investigation->node_names.count; node++)
        if (trace_of(investigation, node)->count > 0)
            all = span_union(all, trace_span(trace_of(investigation, node)));
    struct span together = {all.start, NAN};
    for (size_t node = 0; node < investigation->node_names.count; node++)
        if (trace_of(investigation, node)->count > 0 &&
            starts_with(trace_span(trace_of(investigation, node)), all))
            together = span_union(together, trace_span(trace_of(investigation, node)));
    for (size_t node = 0; node < investigation->node_names.count; node++)
        if (trace_of(investigation, node)->count > 0)
            find_node_gaps(investigation, node, due_end(investigation, node, all, together));
}
