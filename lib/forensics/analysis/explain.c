#include "forensics/analysis/explain.h"

#include "forensics/analysis/edges.h"
#include "forensics/detectors/excursions.h"

enum { LEADING_BLAMED = 3 };
enum { MOST_ROWS = 400, MOST_ROWS_OF_LOG = 4000, NEARBY_ROWS = 60, ROWS_BEFORE_INSTANT = 5 };

/* How far a detector's edges may be off: a check waits before it speaks, and a model has a window.
 */
static const double check_margin = 45, other_margin = 15;

bool may_be_reason(const struct investigation *investigation, size_t node, size_t metric)
{
    const struct quantity *signal = investigation->metrics.items[metric].signal;
    return signal ? signal_may_be_reason(signal) : !is_checked_metric(investigation, node, metric);
}

static struct rows rows_of_detection(const struct trace *trace, const struct detection *detection)
{
    struct rows rows = trace_rows(trace, detection->span);
    /* What led to a kill is seen just before it. */
    if (detection->is_instant) {
        struct span before = {detection->span.start - (ROWS_BEFORE_INSTANT + 0.5) * trace->period,
                              detection->span.start + trace->period};
        rows = trace_rows(trace, before);
    }
    return rows;
}

/* The reference is the healthy span, or else the nearest rows that are in no detection. */
static struct contrast contrast_of(const struct investigation *investigation, size_t node,
                                   const struct detection *detection, const bool *in_detection)
{
    const struct trace *trace = trace_of(investigation, node);
    struct rows own = rows_of_detection(trace, detection), near = own;
    size_t wanted = max_size(2 * (own.end - own.first), NEARBY_ROWS);
    size_t before = 0;
    while (near.first > 0 && before < wanted)
        before += !in_detection[--near.first];
    /* A named fault is told against what went before, as the job may end with it. */
    for (size_t after = 0; near.end < trace->count && after < wanted &&
                           (is_unnamed(detection) || before < NEARBY_ROWS / 2);)
        after += !in_detection[near.end++];
    if (has_healthy_span(investigation->options))
        near = trace_rows(trace, investigation->options->healthy);
    return (struct contrast){investigation, node, sample_rows(own, NULL, MOST_ROWS),
                             sample_rows(near, in_detection, MOST_ROWS), 0.1};
}

/* A signal of the fault that moves away from harm does not show it, but what followed it. */
static bool contradicts(const struct detection *detection, const struct difference *difference)
{
    const struct check *check = detection->check;
    for (size_t i = 0; check && i < check->signal_count; i++)
        if (check->signals[i] == difference->metric)
            return (direction_of(difference) < 0) != quantities[difference->metric].is_worse_low &&
                   (detection->is_rise || check->subsystem != SUBSYSTEM_NONE);
    return false;
}

/* First come the signals of the fault, and the columns that the detector blames. */
static size_t add_favoured(const struct contrast *contrast, const struct detection *detection,
                           struct difference *found)
{
    const struct investigation *investigation = contrast->investigation;
    size_t count = 0;
    /* A check has shown that its signal differs, if only from the middle of a noisy range. */
    struct contrast closer = *contrast;
    closer.tail = 0.35;
    for (size_t i = 0; detection->check && i < detection->check->signal_count; i++) {
        size_t metric = detection->check->signals[i];
        count += (metric_differs(contrast, metric, &found[count]) ||
                  metric_differs(&closer, metric, &found[count])) &&
                 !contradicts(detection, &found[count]);
    }
    for (const struct difference *blamed = detection->blamed;
         blamed < detection->blamed + detection->blamed_count; blamed++) {
        /* A model may know a fault by a column that no signal has. */
        if (detection->origin == BY_MODEL && count == 0 &&
            blamed < detection->blamed + LEADING_BLAMED)
            count += metric_differs(contrast, blamed->metric, found) ||
                     metric_differs(&closer, blamed->metric, found);
        if (!may_be_reason(investigation, contrast->node, blamed->metric))
            continue;
        /* Peers differ from each other, and need not from their own past. */
        if (detection->origin != BY_PEERS &&
            metric_differs(contrast, blamed->metric, &found[count]))
            count++;
        else if (detection->origin == BY_DETECTOR && blamed == detection->blamed)
            found[count++] = *blamed;
    }
    return count;
}

static void explain_detection(const struct investigation *investigation, size_t node,
                              struct detection *detection, const bool *in_detection)
{
    const struct trace *trace = trace_of(investigation, node);
    struct contrast contrast = contrast_of(investigation, node, detection, in_detection);
    struct difference *found = NEW(struct difference, trace->width + MOST_RANKED + MOST_BLAMED);
    size_t favoured = add_favoured(&contrast, detection, found), count = favoured;
    detection->is_shown_by_first =
        favoured > 0 || is_unnamed(detection) || detection->origin == BY_MODEL;
    for (size_t metric = 0; metric < trace->width; metric++)
        if (may_be_reason(investigation, node, metric))
            count += metric_differs(&contrast, metric, &found[count]) &&
                     !contradicts(detection, &found[count]);
    order_differences(&investigation->metrics, found + favoured, count - favoured);
    /* Beside a fault's own signal, a slight difference only distracts. */
    while (favoured > 0 && !is_unnamed(detection) && count > favoured &&
           found[count - 1].effect < 1)
        count--;
    /* Where no signal shows it, a column that the detector blames may. */
    for (size_t i = 0, none = count == 0; none && i < detection->blamed_count; i++)
        if (detection->origin == BY_MODEL ||
            investigation->metrics.items[detection->blamed[i].metric].class == METRIC_UNKNOWN)
            count += metric_differs(&contrast, detection->blamed[i].metric, &found[count]);
    detection->reason_count = one_of_each_family(&contrast, found, count, detection->reasons);
    free(found);
    contrast_free(&contrast);
}

static bool has_loose_edges(const struct detection *detection)
{
    /* A trace has only the worst of the devices, which need not be the one that rises. */
    bool is_traced = !(detection->is_rise && detection->device);
    return (detection->origin == BY_CHECK && !detection->is_instant && is_traced) ||
           detection->origin == BY_MODEL || is_unnamed(detection);
}

static void set_edges(const struct investigation *investigation, size_t node,
                      struct detection *detection)
{
    const struct trace *trace = trace_of(investigation, node);
    double margin = detection->origin == BY_CHECK || detection->origin == BY_MODEL ? check_margin
                                                                                   : other_margin;
    if (detection->origin == BY_EXCURSION)
        margin = fmax(margin, block_seconds(investigation->options, trace));
    if (!has_loose_edges(detection) || detection->reason_count == 0 ||
        !detection->is_shown_by_first)
        return;
    struct span found = find_edges(trace, &detection->reasons[0], detection->span, margin);
    /* The detector sees all metrics together, so one of them may only widen its span. */
    detection->span = detection->origin == BY_DETECTOR && trace->period >= other_margin
                          ? span_union(detection->span, found)
                          : found;
}

static void mark_rows(const struct trace *trace, const struct detection *detection,
                      bool *in_detection)
{
    struct rows rows = rows_of_detection(trace, detection);
    for (size_t row = rows.first; row < rows.end; row++)
        in_detection[row] = true;
}

/* Nothing in the samples is the reason of a gap, a drain or a reboot. */
static bool is_explained(const struct detection *detection)
{
    return detection->origin != BY_GAP && detection->origin != BY_OPERATOR &&
           !same_text(detection->verdict, "reboot") &&
           (is_fault(detection->assessment) || is_unnamed(detection));
}

void explain(const struct investigation *investigation, size_t node, struct detection_list *list)
{
    const struct trace *trace = trace_of(investigation, node);
    if (trace->count == 0)
        return;
    bool *in_fault = NEW(bool, trace->count), *in_detection = NEW(bool, trace->count);
    FOR_EACH_DETECTION(detection, list)
        if (is_harm(detection) && (!detection->is_standing || detection->origin == BY_CHECK))
            mark_rows(trace, detection, in_fault);
    /* The second pass describes the span that the first has found. */
    for (int pass = 0; pass < 2; pass++) {
        FOR_EACH_DETECTION(detection, list) {
            if (!is_explained(detection) || (pass == 1 && !has_loose_edges(detection)))
                continue;
            memcpy(in_detection, in_fault, trace->count * sizeof *in_detection);
            mark_rows(trace, detection, in_detection);
            explain_detection(investigation, node, detection, in_detection);
            if (pass == 0)
                set_edges(investigation, node, detection);
        }
    }
    free(in_fault);
    free(in_detection);
}

bool stands_out_in_log(const struct investigation *investigation, size_t node,
                       const struct detection *detection)
{
    const struct trace *trace = trace_of(investigation, node);
    bool *is_own = NEW(bool, trace->count), stands_out = false;
    mark_rows(trace, detection, is_own);
    struct contrast contrast = {
        investigation, node, sample_rows(trace_rows(trace, detection->span), NULL, MOST_ROWS),
        sample_rows((struct rows){0, trace->count}, is_own, MOST_ROWS_OF_LOG), 0.01};
    for (size_t i = 0; i < detection->reason_count && !stands_out; i++)
        stands_out =
            detection->reasons[i].kind >= FREEZE ||
            metric_differs(&contrast, detection->reasons[i].metric, &(struct difference){0});
    contrast_free(&contrast);
    free(is_own);
    return stands_out;
}
