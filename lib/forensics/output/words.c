#include "forensics/output/words.h"

void add_change(struct buf *to, const struct investigation *investigation, size_t node,
                const struct difference *difference)
{
    static const char *const verbs[] = {[RISE] = "rose to ",
                                        [FALL] = "fell to ",
                                        [UPWARD_DRIFT] = "drifted up to ",
                                        [DOWNWARD_DRIFT] = "drifted down to ",
                                        [FREEZE] = "stuck at ",
                                        [ABSENCE] = "had no value"};
    const struct trace *trace = trace_of(investigation, node);
    struct metric_unit unit = difference->metric < trace->width
                                  ? trace->series[difference->metric]->unit
                                  : (struct metric_unit){0};
    buf_add_text(to, difference->lacks_past && difference->kind <= FALL ? "was "
                                                                        : verbs[difference->kind]);
    if (difference->kind != ABSENCE)
        add_metric_amount(to, difference->value, &unit);
    add_usual_range(to,
                    has_healthy_span(investigation->options) ? "healthy"
                    : difference->lacks_past                 ? "later"
                                                             : "usually",
                    difference->low, difference->high, &unit);
}

void add_detection_words(struct buf *to, const struct investigation *investigation, size_t node,
                         const struct detection *detection, size_t reasons)
{
    if (detection->origin == BY_PEERS || !is_unnamed(detection) || detection->reason_count == 0) {
        buf_add_text(to, text_or(detection->evidence, detection->verdict));
        return;
    }
    for (size_t i = 0; i < min_size(detection->reason_count, reasons); i++) {
        buf_add_format(to, "%s%s ", i ? ", and " : "",
                       metric_label(&investigation->metrics, detection->reasons[i].metric));
        add_change(to, investigation, node, &detection->reasons[i]);
    }
}

void add_node_prefix(struct buf *to, const struct investigation *investigation, size_t node)
{
    if (investigation->node_names.count > 1)
        buf_add_format(to, "%s: ", investigation->nodes[node].name);
}

static enum coverage best_coverage(const struct investigation *investigation, size_t check)
{
    enum coverage best = COVERAGE_NONE;
    for (size_t node = 0; node < investigation->node_names.count; node++)
        if (investigation->nodes[node].coverage)
            best = max_size(best, investigation->nodes[node].coverage[check]);
    return best;
}

static void add_item(struct buf *list, const char *item)
{
    buf_add_format(list, "%s%s", list->length ? ", " : "", item);
}

void list_coverage(const struct investigation *investigation, struct names *lines)
{
    const struct names *checks = &investigation->rules.names;
    struct buf checked = {0}, early = {0}, unchecked = {0};
    struct buf *const lists[] = {
        [COVERAGE_NONE] = &unchecked, [COVERAGE_EARLY] = &early, [COVERAGE_FULL] = &checked};
    bool has_samples = investigation->extent.period > 0, has_signals = false;
    for (size_t i = 0; i < checks->count; i++)
        has_signals |= best_coverage(investigation, i) != COVERAGE_NONE;
    for (size_t i = 0; i < checks->count && has_signals; i++) {
        bool is_of_logs =
            investigation->rules.checks[i].count == 0 && investigation->has_event_logs;
        enum coverage coverage = is_of_logs ? COVERAGE_FULL : best_coverage(investigation, i);
        const char *needs = investigation->rules.checks[i].needs;
        add_item(lists[coverage], checks->items[i]);
        if (coverage == COVERAGE_NONE && needs)
            buf_add_format(&unchecked, " (%s)", needs);
    }
    if (!has_signals && !investigation->has_findings)
        add_item(&unchecked, has_samples ? "the known faults (a metric that tssignal --list has)"
                                         : "load, leaks and heat (samples)");
    if (has_samples)
        add_item(&checked, "gaps, unusual metrics");
    if (investigation->has_findings)
        add_item(&checked, "whatever made the findings that were given");
    if (investigation->has_states)
        add_item(&checked, "the services' states");
    if (investigation->has_event_logs || !investigation->has_findings)
        add_item(investigation->has_event_logs ? &checked : &unchecked,
                 investigation->has_event_logs ? "the logs' events"
                                               : "the kernel's errors (its log)");
    if (checked.length)
        add_line(lines, "Checked: %s.", buf_text(&checked));
    if (early.length)
        add_line(lines, "Not checked, as the log is too short: %s.", buf_text(&early));
    if (unchecked.length)
        add_line(lines, "Not checked, for lack of data: %s.", buf_text(&unchecked));
    buf_free(&checked);
    buf_free(&early);
    buf_free(&unchecked);
}

struct span span_shown(const struct investigation *investigation, const struct finding *finding)
{
    const struct trace *trace = trace_of(investigation, finding->node);
    struct span span = finding->span, all = trace->count ? trace_span(trace) : span;
    if (finding->is_asked_for)
        span.end = fmin(span.end, span.start + fmax(60 * trace->period, 360));
    double margin = fmax(span_length(span), 15 * trace->period);
    return (struct span){fmax(span.start - margin, all.start), fmin(span.end + margin, all.end)};
}
