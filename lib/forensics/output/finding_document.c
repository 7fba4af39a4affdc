#include "forensics/output/finding_document.h"

#include "base/note.h"
#include "base/quantile.h"
#include "forensics/fleet/round.h"
#include "forensics/output/node_map.h"
#include "forensics/output/trace_plots.h"
#include "forensics/output/words.h"
#include "report/html.h"
#include "text/sparkline.h"

enum { MOST_ENTRIES = 2000, MOST_DETAILED = 20, SPARK_POINTS = 20 };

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
        trace_of(investigation, finding->node)->count == 0
            ? 0
            : min_size(finding->reason_count, finding->is_asked_for ? MOST_RANKED : SHOWN_METRICS);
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
                             const struct incident *incident)
{
    const struct finding *finding = incident->lead;
    const struct detection *lead = finding->lead;
    bool repeats_reasons = finding->narrative_length == 1 && finding->reason_count > 0 &&
                           is_unnamed(lead) && lead->origin != BY_PEERS &&
                           trace_of(investigation, finding->node)->count > 0;
    struct entry entry = {.verdict = finding->verdict,
                          .node = investigation->nodes[finding->node].name,
                          .culprit = finding->culprit,
                          .colour = detection_colour(lead, finding->assessment.severity),
                          .span = incident->span,
                          .assessment = finding->assessment,
                          .is_standing = finding_is_standing(finding),
                          .is_detailed = incident < investigation->incidents.items + MOST_DETAILED,
                          .lines = finding->narrative,
                          .line_count = repeats_reasons ? 0 : finding->narrative_length,
                          .job = document->is_of_job ? NULL : finding->job_words,
                          .advice = finding->advice};
    struct buf text = {0};
    for (size_t i = 0; i < finding->narrative_length && !text.length; i++)
        buf_add_text(&text, finding->narrative[i].tells_lead ? finding->narrative[i].text : "");
    buf_add_text(&text, finding->was_drained ? "; the node was drained" : "");
    entry.gist = document_keep(document, &text);
    if (is_harm(lead))
        add_assessment_words(&text, finding->assessment);
    entry.conclusion = text_or(document_keep(document, &text), "Unusual, with no known harm");
    entry.summary = investigation->options->job ? text_or(finding->together, incident->summary)
                                                : incident->summary;
    entry.gist = incident->is_common ? entry.summary : entry.gist;
    if (incident->node_count > 1) {
        entry.hosts = incident->hosts;
        entry.parts = NEW(struct entry_part, entry.part_count = incident->count);
        for (size_t i = 0; i < incident->count; i++)
            entry.parts[i] = (struct entry_part){
                investigation->nodes[incident->members[i]->node].name, incident->members[i]->span};
    }
    return entry;
}

void document_incidents(struct document *document, const struct investigation *investigation,
                        bool with_pictures)
{
    const struct incident_list *incidents = &investigation->incidents;
    document->extent = &investigation->extent;
    document->has_assessments = document->is_ranked = true;
    document->count = min_size(incidents->count, MOST_ENTRIES);
    document->left_out = incidents->count - document->count;
    document->entries = NEW(struct entry, document->count);
    for (size_t i = 0; i < investigation->remarks.count; i++)
        names_add(&document->remarks, investigation->remarks.items[i]);
    list_coverage(investigation, &document->coverage);
    for (size_t i = 0; i < document->count; i++)
        document->entries[i] = entry_of(document, investigation, &incidents->items[i]);
    for (size_t i = 0; i < min_size(document->count, MOST_DETAILED); i++)
        add_figures(document, &document->entries[i], investigation, incidents->items[i].lead,
                    with_pictures);
}

static void add_peers(struct buf *to, const struct ranking *peers)
{
    struct buf table = {0};
    ranking_add_text(peers, &table);
    buf_add_text(to, "<section><h2>Among the nodes of a job</h2>\n<pre class=\"list small\">");
    for (char *rest = buf_text(&table), *line; *rest && (line = strsep(&rest, "\n"), rest);)
        add_element(to, "", line, "\n");
    buf_add_text(to, "</pre></section>\n");
    buf_free(&table);
}

static void add_pictures(struct document *document, const struct investigation *investigation)
{
    struct buf *to = &document->page_overview;
    if (investigation->node_names.count > 1) {
        add_node_map(document, investigation);
    } else if (investigation->node_names.count == 1) {
        buf_add_text(to, "<section><h2>Timeline</h2>\n");
        draw_overview(to, document, investigation, 0, 1);
        buf_add_text(to, "</section>\n");
    }
    if (investigation->peers.names.count > 0)
        add_peers(to, &investigation->peers);
}

static void add_headline(struct buf *to, const struct investigation *investigation)
{
    const struct finding_list *findings = &investigation->findings;
    size_t incidents = investigation->incidents.count, troubled = 0;
    bool *has_finding = NEW(bool, investigation->node_names.count + 1);
    for (size_t i = 0; i < findings->count; i++) {
        troubled += !has_finding[findings->items[i].node];
        has_finding[findings->items[i].node] = true;
    }
    free(has_finding);
    double around = investigation->options->around;
    if (incidents < findings->count)
        buf_add_format(to, "%zu incident%s, with ", incidents, plural(incidents));
    add_outcome(to, findings->count, "finding",
                isnan(around) ? "Nothing unusual" : "Nothing changed", troubled,
                &investigation->node_names);
    if (!isnan(around))
        buf_add_format(to, " around %s", phrase_time(&investigation->extent, around, NAN).text);
}

void document_findings(struct document *document, const struct investigation *investigation,
                       bool with_pictures)
{
    bool has_nodes = investigation->node_names.count > 1;
    *document = (struct document){.has_nodes = has_nodes,
                                  .is_of_instant = !isnan(investigation->options->around),
                                  .entries_heading = has_nodes ? "Incidents, the gravest first"
                                                               : "Findings, the gravest first"};
    struct buf text = {0};
    add_headline(&text, investigation);
    document->headline = document_keep(document, &text);
    document_incidents(document, investigation, with_pictures);
    for (size_t i = 0; i < investigation->context.count; i++)
        names_add(&document->context, investigation->context.items[i]);
    if (has_nodes && document->count > 0 && !document->is_of_instant &&
        !investigation->options->job)
        add_morning_round(document, investigation);
    if (with_pictures)
        add_pictures(document, investigation);
}
