#include "forensics/output/finding_text.h"

#include "base/quantile.h"
#include "forensics/output/words.h"
#include "text/escape.h"
#include "text/sparkline.h"

enum {
    FULL_LINES = 14,  /* once the findings have taken these, the others get a line each */
    BRIEF_LINES = 20, /* and after these they are only counted */
    NARRATIVE_LINES = 5,
    NARRATIVE_LINES_IN_ROW = 12,
    REASON_LINES = 3,
    CONTEXT_LINES = 6,
    RANKED_NODES = 6,
    SPARK_POINTS = 20,
};

static void add_spark(struct buf *to, const struct trace *trace, const struct difference *reason,
                      struct span shown, bool utf8)
{
    const float *values = trace_values(trace, reason->metric);
    struct rows rows = trace_rows(trace, shown);
    double points[SPARK_POINTS], low = fmin(reason->low, reason->value),
                                 high = fmax(reason->high, reason->value);
    size_t count = rows.end - rows.first;
    double *own = NEW(double, count / SPARK_POINTS + 1);
    for (size_t i = 0; i < SPARK_POINTS; i++) {
        size_t first = rows.first + i * count / SPARK_POINTS;
        size_t end =
            min_size(max_size(rows.first + (i + 1) * count / SPARK_POINTS, first + 1), rows.end);
        size_t taken = 0;
        for (size_t row = first; values && row < end; row++)
            if (!isnan(values[row]))
                own[taken++] = values[row];
        points[i] = median(own, taken, MEDIAN_MEAN);
    }
    free(own);
    add_sparkline(to, points, SPARK_POINTS, low, high, utf8);
}

static void add_reasons(struct buf *to, const struct investigation *investigation,
                        const struct finding *finding, bool utf8)
{
    const struct trace *trace = trace_of(investigation, finding->node);
    size_t count = finding->is_asked_for ? finding->reason_count
                                         : min_size(finding->reason_count, REASON_LINES),
           widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = max_size(widest, display_width(metric_label(&investigation->metrics,
                                                             finding->reasons[i].metric)));
    for (size_t i = 0; i < count; i++) {
        const char *label = metric_label(&investigation->metrics, finding->reasons[i].metric);
        buf_add_text(to, "   ");
        add_printable_text(to, label);
        buf_add_format(to, "%*s ", (int)(widest - display_width(label)), "");
        add_spark(to, trace, &finding->reasons[i], span_shown(investigation, finding), utf8);
        buf_add_char(to, ' ');
        add_change(to, investigation, finding->node, &finding->reasons[i]);
        buf_add_char(to, '\n');
    }
}

static void add_text_line(struct buf *to, const char *before, const char *text, const char *after)
{
    if (!text)
        return;
    buf_add_text(to, before);
    add_printable_text(to, text);
    buf_add_format(to, "%s\n", after);
}

static void add_narrative(struct buf *to, const struct investigation *investigation,
                          const struct finding *finding)
{
    double previous = finding->span.start;
    size_t left_out = 0;
    for (size_t i = 0; i < finding->narrative_length; i++) {
        const struct narrative_line *line = &finding->narrative[i];
        if (!is_in_short_narrative(finding, i, NARRATIVE_LINES)) {
            left_out++;
            continue;
        }
        buf_add_text(to, "   ");
        if (finding->narrative_length > 1)
            buf_add_format(to, "%s  ",
                           phrase_time(&investigation->extent, line->time, previous).text);
        add_text_line(to, "", line->text, "");
        previous = line->time;
    }
    if (left_out > 0)
        buf_add_format(to, "   and %zu more, on the page\n", left_out);
}

static void add_finding_text(struct buf *to, const struct investigation *investigation,
                             size_t number, bool in_full, bool utf8)
{
    const struct finding *finding = &investigation->findings.items[number];
    struct buf name = {0};
    add_finding_name(&name, investigation, finding);
    if (!in_full && is_unnamed(finding->lead) && finding->reason_count > 0)
        buf_add_format(&name, " (%s)",
                       metric_label(&investigation->metrics, finding->reasons[0].metric));
    buf_add_format(to, "%zu. ", number + 1);
    add_printable_text(to, buf_text(&name));
    buf_add_format(to, ", %s\n", phrase_finding_span(investigation, finding).text);
    buf_free(&name);
    if (!in_full)
        return;
    if (!narrative_repeats_reasons(finding))
        add_narrative(to, investigation, finding);
    add_reasons(to, investigation, finding, utf8);
    add_text_line(to, "   ", finding->job, ".");
    buf_add_text(to, "   ");
    add_finding_assessment(to, finding);
    buf_add_text(to, finding->advice ? "." : ".\n");
    add_text_line(to, " Look at ", finding->advice, ".");
}

static size_t lines_from(const struct buf *text, size_t from)
{
    size_t count = 0;
    for (size_t i = from; i < text->length; i++)
        count += text->data[i] == '\n';
    return count;
}

static void add_findings(struct buf *to, const struct investigation *investigation, bool utf8)
{
    size_t from = to->length, shown = 0;
    for (bool was_full = true;
         shown < investigation->findings.count && lines_from(to, from) < BRIEF_LINES; shown++) {
        bool in_full = lines_from(to, from) < FULL_LINES;
        buf_add_text(to, was_full ? "\n" : "");
        add_finding_text(to, investigation, shown, in_full, utf8);
        was_full = in_full;
    }
    if (shown < investigation->findings.count)
        buf_add_format(to, "And %zu more; --to table lists all.\n",
                       investigation->findings.count - shown);
}

static void add_node_ranking(struct buf *to, const struct investigation *investigation)
{
    size_t troubled = 0, *nodes = rank_nodes(investigation, &troubled);
    if (investigation->node_names.count > 1 && troubled > 0) {
        buf_add_text(to, "The worst first:");
        for (size_t i = 0; i < min_size(troubled, RANKED_NODES); i++) {
            buf_add_text(to, i ? ", " : " ");
            add_printable_text(to, investigation->nodes[nodes[i]].name);
        }
        buf_add_text(to, troubled > RANKED_NODES ? ", ...\n" : ".\n");
    }
    free(nodes);
}

void findings_add_summary(struct buf *to, const struct investigation *investigation, bool utf8)
{
    const struct extent *extent = &investigation->extent;
    struct buf headline = {0};
    add_headline(&headline, investigation);
    add_printable_text(to, buf_text(&headline));
    buf_free(&headline);
    if (isnan(investigation->options->around) && isfinite(extent->start) &&
        extent->start < extent->end)
        buf_add_format(to, ", %s", phrase_span(extent, extent->start, extent->end, NAN).text);
    buf_add_char(to, '\n');
    for (size_t i = 0; i < investigation->remarks.count; i++)
        add_text_line(to, "", investigation->remarks.items[i], "");
    add_node_ranking(to, investigation);
    add_findings(to, investigation, utf8);
    struct names closing = {0};
    for (size_t i = 0; i < min_size(investigation->context.count, CONTEXT_LINES); i++)
        names_add(&closing, investigation->context.items[i]);
    if (investigation->findings.count == 0)
        list_coverage(investigation, &closing);
    for (size_t i = 0; i < closing.count; i++)
        add_text_line(to, i ? "" : "\n", closing.items[i], "");
    names_free(&closing);
}

static void add_evidence(struct buf *to, const struct investigation *investigation,
                         const struct finding *finding)
{
    double previous = finding->span.start;
    for (size_t i = 0; i < finding->narrative_length; i++) {
        if (!is_in_short_narrative(finding, i, NARRATIVE_LINES_IN_ROW))
            continue;
        if (to->length > 0)
            buf_add_format(
                to, ". At %s: ",
                phrase_time(&investigation->extent, finding->narrative[i].time, previous).text);
        buf_add_text(to, finding->narrative[i].text);
        previous = finding->narrative[i].time;
    }
    if (finding->job)
        buf_add_format(to, ". %s", finding->job);
}

static int write_finding(const struct investigation *investigation, const struct finding *finding,
                         const struct schema *schema, struct sink *out, struct error *err)
{
    struct buf evidence = {0};
    add_evidence(&evidence, investigation, finding);
    struct episode_row row = {.node = investigation->nodes[finding->node].name,
                              .span = finding->span,
                              .verdict = finding->verdict,
                              .confidence = finding->lead->confidence,
                              .reason_count = min_size(finding->reason_count, SHOWN_METRICS),
                              .evidence = buf_text(&evidence),
                              .culprit = finding->culprit,
                              .assessment = finding->assessment,
                              .advice = finding->advice};
    double total = 0;
    for (size_t i = 0; i < row.reason_count; i++)
        total += finding->reasons[i].effect;
    for (size_t i = 0; i < row.reason_count; i++) {
        const struct difference *d = &finding->reasons[i];
        row.reasons[i] = (struct reason){investigation->metrics.names.items[d->metric],
                                         d->effect / total,
                                         d->effect,
                                         deviation_kind_name(d->kind),
                                         d->value,
                                         d->low,
                                         d->high};
    }
    int status = episode_row_write(&row, schema, out, err);
    buf_free(&evidence);
    return status;
}

int findings_write_rows(const struct investigation *investigation, struct sink *out,
                        struct error *err)
{
    struct schema *schema = episode_row_schema(investigation->normal_class, true, err);
    int status = schema ? sink_header(out, schema, err) : -1;
    for (size_t i = 0; i < investigation->findings.count && status == 0; i++)
        status = write_finding(investigation, &investigation->findings.items[i], schema, out, err);
    schema_release(schema);
    return status;
}
