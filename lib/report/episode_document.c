#include "report/episode_document.h"

#include "report/html.h"
#include "report/series_plot.h"
#include "report/timeline.h"
#include "verdict/ranking.h"

enum { LISTED_METRICS = 2, LISTED_CORRELATED = 3 };

static void draw_metric(struct document *document, const struct entry *entry, struct figure *figure,
                        const struct report *report, const struct episode *episode, size_t rank)
{
    const struct top_metric *own = &episode->top_metrics[rank];
    double period = report->extent.period;
    struct plot plot = figure_plot((struct span){
        sample_of(episode, 0)[0], sample_of(episode, episode->sample_count - 1)[0] + period});
    plot_gather(&plot, episode->samples, episode->sample_count, 1 + episode->top_count, 1 + rank,
                period, period / 2);
    bool from_model = feature_is_level(report, own) && !prefers_samples(report, own) &&
                      isfinite((own->peak.high - own->peak.low + own->peak.value) * 1e150);
    double low = from_model ? own->peak.low * own->scale : own->healthy_low;
    double high = from_model ? own->peak.high * own->scale : own->healthy_high;
    plot_fit(&plot, low, high, from_model ? own->peak.value * own->scale : own->typical);
    plot_as_figure(&plot, unit_for(figure->label, fmax(fabs(plot.low), fabs(plot.high))), low, high,
                   document, entry, figure);
}

static void add_footnote(struct buf *to, const struct report *report, const struct episode *episode,
                         size_t rank)
{
    const struct top_metric *tops = episode->top_metrics;
    if (prefers_samples(report, &tops[rank])) {
        buf_add_text(to, "The model saw: ");
        add_feature_description(to, report, &tops[rank]);
        buf_add_text(to, ". ");
    }
    size_t count = 0;
    for (size_t i = 0; i < episode->top_count; i++)
        if (i != rank && tops[i].group == tops[rank].group && ++count <= LISTED_CORRELATED)
            buf_add_format(to, "%s%s", count > 1 ? ", " : "In step with it: ",
                           report->log.terms.items[tops[i].peak.metric]);
    if (count > LISTED_CORRELATED)
        buf_add_format(to, " and %zu more", count - LISTED_CORRELATED);
}

static void add_figures(struct document *document, struct entry *entry, const struct report *report,
                        const struct episode *episode, bool with_pictures)
{
    size_t shown[SHOWN_METRICS];
    struct buf text = {0};
    entry->figure_count = shown_metrics(&report->log, episode, shown);
    entry->figures = NEW(struct figure, SHOWN_METRICS);
    for (size_t i = 0; i < entry->figure_count; i++) {
        struct figure *figure = &entry->figures[i];
        figure->label = report->log.terms.items[episode->top_metrics[shown[i]].peak.metric];
        add_metric_description(&text, report, &episode->top_metrics[shown[i]]);
        figure->caption = document_keep(document, &text);
        add_footnote(&text, report, episode, shown[i]);
        figure->footnote = document_keep(document, &text);
        if (with_pictures && episode->sample_count > 0)
            draw_metric(document, entry, figure, report, episode, shown[i]);
    }
}

static struct entry entry_of(struct document *document, const struct report *report,
                             const struct episode *episode)
{
    static const char *const colours[] = {"v0", "v1", "v2", "v3", "v4", "v5"};
    const struct verdict_log *log = &report->log;
    struct entry entry = {.verdict = log->verdicts.items[episode->verdict],
                          .node = log->nodes.items[episode->node],
                          .culprit = episode->culprit,
                          .colour = colours[(episode->verdict - 1) % COUNT_OF(colours)],
                          .span = {episode->start, episode->end},
                          .assessment = episode->assessment,
                          .is_detailed = episode->detailed,
                          .lines = &episode->evidence,
                          .line_count = episode->evidence.text != NULL,
                          .advice = episode->advice};
    struct buf text = {0};
    size_t shown[SHOWN_METRICS],
        count = min_size(shown_metrics(log, episode, shown), LISTED_METRICS);
    for (size_t i = 0; i < count; i++)
        buf_add_format(&text, "%s%s", i ? ", " : "",
                       log->terms.items[episode->top_metrics[shown[i]].peak.metric]);
    entry.gist = text_or(episode->evidence.text, document_keep(document, &text));
    if (is_fault(episode->assessment))
        add_assessment_words(&text, episode->assessment);
    add_certainty(&text, report, episode);
    entry.conclusion = document_keep(document, &text);
    document->has_assessments |= is_fault(episode->assessment);
    return entry;
}

static void add_ranking(struct buf *to, const struct verdict_log *log)
{
    struct ranking ranking = {0};
    size_t anomalous = names_find(&log->verdicts, VERDICT_ANOMALOUS);
    for (const struct predicted_window *row = log->windows; row != log->windows + log->count;
         row++) {
        char **shown = ranking_add(&ranking, log->nodes.items[row->node], row->end - row->start,
                                   row->verdict == anomalous, row->score);
        if (shown)
            replace_text(shown,
                         row->evidence == NOT_FOUND ? NULL : log->statements.items[row->evidence]);
    }
    buf_add_char(to, '\n');
    ranking_add_text(&ranking, to);
    ranking_free(&ranking);
}

static void add_all_clear(struct document *document, const struct report *report)
{
    struct entry entry = {.node = report->log.nodes.items[report->all_clear->node]};
    add_figures(document, &entry, report, report->all_clear, true);
    buf_add_text(&document->page_overview, "<section><h2>What weighed most");
    add_element(&document->page_overview, " on ", document->has_nodes ? entry.node : NULL, "");
    buf_add_text(&document->page_overview, "</h2>\n");
    page_add_figures(&document->page_overview, &entry);
    free(entry.figures);
}

void document_episodes(struct document *document, const struct report *report, bool with_pictures)
{
    const struct names *nodes = &report->log.nodes;
    size_t troubled = 0, brief = report->brief_alarms;
    document->extent = &report->extent;
    document->has_nodes = nodes->count > 1;
    document->entries = NEW(struct entry, document->count = report->count);
    for (size_t i = 0; i < report->count; i++) {
        document->entries[i] = entry_of(document, report, &report->episodes[i]);
        troubled += i == 0 || report->episodes[i].node != report->episodes[i - 1].node;
    }
    for (size_t i = 0; i < report->count; i++)
        if (report->episodes[i].detailed)
            add_figures(document, &document->entries[i], report, &report->episodes[i],
                        with_pictures);
    struct buf text = {0};
    add_outcome(&text, report->count, "episode", "Nothing unusual", troubled, nodes);
    document->headline = document_keep(document, &text);
    if (report->all_clear && report->all_clear->evidence.text)
        names_add(&document->coverage, report->all_clear->evidence.text);
    if (brief > 0)
        add_line(&document->context, "%zu alarm%s too brief to count.", brief,
                 brief == 1 ? " was" : "s were");
    if (report->log.is_of_detector && nodes->count > 1)
        add_ranking(&document->text_overview, &report->log);
    if (with_pictures)
        timeline_draw(document, report);
    if (with_pictures && report->all_clear && report->all_clear->top_count)
        add_all_clear(document, report);
}

static int write_episode(const struct verdict_log *log, const struct episode *episode,
                         const struct schema *schema, struct sink *out, struct error *err)
{
    struct episode_row row = {.node = log->nodes.items[episode->node],
                              .span = {episode->start, episode->end},
                              .verdict = log->verdicts.items[episode->verdict],
                              .confidence = episode->confidence,
                              .evidence = episode->evidence.text,
                              .culprit = episode->culprit,
                              .advice = episode->advice,
                              .assessment = episode->assessment};
    size_t shown[SHOWN_METRICS];
    row.reason_count = shown_metrics(log, episode, shown);
    for (size_t i = 0; i < row.reason_count; i++) {
        const struct attribution *peak = &episode->top_metrics[shown[i]].peak;
        const char *feature = peak->feature == NOT_FOUND ? NULL : log->terms.items[peak->feature];
        row.reasons[i] = (struct reason){log->terms.items[peak->metric],
                                         peak->share,
                                         peak->effect,
                                         feature,
                                         peak->value,
                                         peak->low,
                                         peak->high};
    }
    return episode_row_write(&row, schema, out, err);
}

int episodes_write_rows(const struct report *report, struct sink *out, struct error *err)
{
    struct schema *schema = episode_row_schema(report->log.verdicts.items[HEALTHY_VERDICT],
                                               report->log.has_evidence, err);
    int status = schema ? sink_header(out, schema, err) : -1;
    for (size_t i = 0; i < report->count && status == 0; i++)
        status = write_episode(&report->log, &report->episodes[i], schema, out, err);
    schema_release(schema);
    return status;
}
