#include "forensics/output/finding_document.h"

#include "base/note.h"
#include "base/quantile.h"
#include "forensics/output/trace_plots.h"
#include "forensics/output/words.h"
#include "report/html.h"
#include "text/escape.h"
#include "text/sparkline.h"

enum {
    MOST_ENTRIES = 2000,
    MOST_DETAILED = 20,
    MOST_NODES = 6,
    NARRATIVE_LINES_IN_ROW = 12,
    SPARK_POINTS = 20
};

static void add_spark(struct buf *to, const struct trace *trace, const struct difference *reason,
                      struct span shown)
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
    add_sparkline(to, points, SPARK_POINTS, low, high, locale_is_utf8());
}

static void add_figures(struct document *document, struct entry *entry,
                        const struct investigation *investigation, const struct finding *finding,
                        bool with_pictures)
{
    struct buf text = {0};
    entry->figure_count =
        min_size(finding->reason_count, finding->is_asked_for ? MOST_RANKED : SHOWN_METRICS);
    entry->figures = NEW(struct figure, MOST_RANKED);
    for (size_t i = 0; i < entry->figure_count; i++) {
        const struct difference *reason = &finding->reasons[i];
        struct figure *figure = &entry->figures[i];
        figure->label = metric_label(&investigation->metrics, reason->metric);
        add_change(&text, investigation, finding->node, reason);
        figure->caption = document_keep(document, &text);
        add_spark(&text, trace_of(investigation, finding->node), reason,
                  span_shown(investigation, finding));
        figure->sparkline = document_keep(document, &text);
        if (with_pictures)
            draw_reason(document, entry, figure, investigation, finding, reason);
    }
}

static struct entry entry_of(struct document *document, const struct investigation *investigation,
                             const struct finding *finding)
{
    const struct detection *lead = finding->lead;
    bool repeats_reasons = finding->narrative_length == 1 && finding->reason_count > 0 &&
                           is_unnamed(lead) && lead->origin != BY_PEERS;
    struct entry entry = {.verdict = finding->verdict,
                          .node = investigation->nodes[finding->node].name,
                          .culprit = finding->culprit,
                          .colour = detection_colour(lead, finding->assessment.severity),
                          .span = finding->span,
                          .assessment = finding->assessment,
                          .is_standing = finding_is_standing(finding),
                          .is_detailed = finding < investigation->findings.items + MOST_DETAILED,
                          .lines = finding->narrative,
                          .line_count = repeats_reasons ? 0 : finding->narrative_length,
                          .job = finding->job,
                          .advice = finding->advice};
    struct buf text = {0};
    for (size_t i = 0; i < finding->narrative_length && !text.length; i++)
        buf_add_text(&text, finding->narrative[i].tells_lead ? finding->narrative[i].text : "");
    buf_add_text(&text, finding->was_drained ? "; the node was drained" : "");
    entry.gist = document_keep(document, &text);
    if (is_harm(lead))
        add_assessment_words(&text, finding->assessment);
    entry.conclusion = text_or(document_keep(document, &text), "Unusual, with no known harm");
    return entry;
}

/* Returns the nodes, the worst first, and how many have a finding. The caller frees them. */
static size_t *rank_nodes(const struct investigation *investigation, size_t *troubled)
{
    size_t count = investigation->node_names.count, ranked = 0, *nodes = NEW(size_t, count + 1);
    bool *is_ranked = NEW(bool, count + 1);
    for (size_t i = 0; i < investigation->findings.count + count; i++) {
        size_t node = i < investigation->findings.count ? investigation->findings.items[i].node
                                                        : i - investigation->findings.count;
        if (i == investigation->findings.count)
            *troubled = ranked;
        if (!is_ranked[node])
            nodes[ranked++] = node;
        is_ranked[node] = true;
    }
    free(is_ranked);
    return nodes;
}

static void add_timelines(struct document *document, const struct investigation *investigation,
                          const size_t *nodes, size_t troubled)
{
    struct buf *to = &document->page_overview;
    /* One node with no finding is enough to compare with. */
    size_t count = investigation->node_names.count,
           drawn = min_size(min_size(count, troubled + 1), MOST_NODES);
    for (size_t i = 0; i < drawn; i++) {
        add_element(to, count > 1 ? "<section><h2>Timeline of " : "<section><h2>Timeline",
                    count > 1 ? investigation->nodes[nodes[i]].name : "", "</h2>\n");
        draw_overview(document, investigation, nodes[i]);
        buf_add_text(to, "</section>\n");
    }
    if (count > drawn)
        buf_add_format(
            to, "<p class=quiet>Not drawn: %zu more node%s; --where node=NAME picks one.</p>\n",
            count - drawn, plural(count - drawn));
    if (investigation->peers.names.count > 0) {
        struct buf table = {0};
        ranking_add_text(&investigation->peers, &table);
        add_element(to, "<section><h2>Among the nodes of a job</h2>\n<pre class=\"list small\">",
                    document_keep(document, &table), "</pre></section>\n");
    }
}

void document_findings(struct document *document, const struct investigation *investigation,
                       bool with_pictures)
{
    const struct finding_list *findings = &investigation->findings;
    size_t troubled = 0, *nodes = rank_nodes(investigation, &troubled),
           count = min_size(findings->count, MOST_ENTRIES);
    double around = investigation->options->around;
    *document = (struct document){.extent = &investigation->extent,
                                  .has_nodes = investigation->node_names.count > 1,
                                  .has_assessments = true,
                                  .is_of_instant = !isnan(around),
                                  .is_ranked = true,
                                  .entries = NEW(struct entry, count),
                                  .count = count,
                                  .left_out = findings->count - count};
    struct buf text = {0}, *worst = &document->text_overview;
    add_outcome(&text, findings->count, "finding",
                isnan(around) ? "Nothing unusual" : "Nothing changed", troubled,
                &investigation->node_names);
    if (!isnan(around))
        buf_add_format(&text, " around %s", phrase_time(document->extent, around, NAN).text);
    document->headline = document_keep(document, &text);
    for (size_t i = 0; i < investigation->remarks.count; i++)
        names_add(&document->remarks, investigation->remarks.items[i]);
    for (size_t i = 0; i < investigation->context.count; i++)
        names_add(&document->context, investigation->context.items[i]);
    list_coverage(investigation, &document->coverage);
    for (size_t i = 0; i < count; i++)
        document->entries[i] = entry_of(document, investigation, &findings->items[i]);
    for (size_t i = 0; i < min_size(count, MOST_DETAILED); i++)
        add_figures(document, &document->entries[i], investigation, &findings->items[i],
                    with_pictures);
    for (size_t i = 0; i < min_size(troubled, MOST_NODES) && document->has_nodes; i++) {
        buf_add_text(worst, i ? ", " : "The worst first: ");
        add_printable_text(worst, investigation->nodes[nodes[i]].name);
    }
    buf_add_text(worst, !worst->length ? "" : troubled > MOST_NODES ? ", ...\n" : ".\n");
    if (with_pictures)
        add_timelines(document, investigation, nodes, troubled);
    free(nodes);
}

static void add_evidence(struct buf *to, const struct investigation *investigation,
                         const struct finding *finding)
{
    double previous = finding->span.start;
    for (size_t i = 0; i < finding->narrative_length; i++) {
        if (!is_in_short_narrative(finding->narrative, finding->narrative_length, i,
                                   NARRATIVE_LINES_IN_ROW))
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
