#include "report/summary.h"

#include "frame/evidence.h"
#include "report/episode_row.h"
#include "report/phrases.h"
#include "text/escape.h"
#include "verdict/ranking.h"

static void add_top_metrics(struct buf *to, const struct report *report,
                            const struct episode *episode)
{
    size_t shown[SHOWN_METRICS], count = shown_metrics(&report->log, episode, shown), widest = 0;
    char *const *terms = report->log.terms.items;
    for (size_t i = 0; i < count; i++)
        widest = max_size(widest, display_width(terms[episode->top_metrics[shown[i]].peak.metric]));
    for (size_t i = 0; i < count; i++) {
        const struct top_metric *top = &episode->top_metrics[shown[i]];
        struct buf finding = {0};
        add_metric_description(&finding, report, top);
        buf_add_text(to, "    ");
        add_printable_text(to, terms[top->peak.metric]);
        if (finding.length)
            buf_add_format(to, "%*s  ", (int)(widest - display_width(terms[top->peak.metric])), "");
        add_printable_text(to, buf_text(&finding));
        buf_add_char(to, '\n');
        buf_free(&finding);
    }
}

static void add_line(struct buf *to, const char *heading, const char *text)
{
    if (!text)
        return;
    buf_add_text(to, heading);
    add_printable_text(to, text);
    buf_add_char(to, '\n');
}

static void add_episode(struct buf *to, const struct report *report, size_t number)
{
    const struct episode *episode = &report->episodes[number];
    buf_add_format(to, "\n%zu. ", number + 1);
    add_printable_text(to, report->log.verdicts.items[episode->verdict]);
    if (report->log.nodes.count > 1) {
        buf_add_text(to, " on ");
        add_printable_text(to, report->log.nodes.items[episode->node]);
    }
    buf_add_format(to, ", %s\n    %s\n",
                   phrase_span(&report->extent, episode->start, episode->end, NAN).text,
                   phrase_certainty(report, episode).text);
    add_line(to, "    ", episode->evidence);
    add_line(to, "    Culprit: ", unnamed_culprit(episode->evidence, episode->culprit));
    add_top_metrics(to, report, episode);
}

static void add_ranking(struct buf *to, const struct verdict_log *log)
{
    struct ranking ranking = {0};
    size_t anomalous = names_find(&log->verdicts, VERDICT_ANOMALOUS);
    for (const struct predicted_window *row = log->windows; row != log->windows + log->count; row++)
        ranking_add(&ranking, log->nodes.items[row->node], row->end - row->start,
                    row->verdict == anomalous, row->score,
                    row->evidence == NOT_FOUND ? NULL : log->statements.items[row->evidence]);
    buf_add_char(to, '\n');
    ranking_add_text(&ranking, to);
    ranking_free(&ranking);
}

void summary_add_text(struct buf *to, const struct report *report, const struct text_list *remarks)
{
    const struct names *nodes = &report->log.nodes;
    buf_add_text(to, phrase_outcome(report).text);
    if (nodes->count == 1 && *nodes->items[0]) {
        buf_add_text(to, " on ");
        add_printable_text(to, nodes->items[0]);
    }
    buf_add_format(
        to, ", %s\n",
        phrase_span(&report->extent, report->extent.start, report->extent.end, NAN).text);
    for (size_t i = 0; i < remarks->count; i++)
        add_line(to, "", remarks->items[i]);
    if (report->all_clear)
        add_line(to, "", report->all_clear->evidence);
    if (report->log.is_of_detector && nodes->count > 1)
        add_ranking(to, &report->log);
    size_t hidden = report->count - report->most_severe_count;
    for (size_t i = 0; i < report->count; i++)
        if (report->episodes[i].detailed)
            add_episode(to, report, i);
    if (hidden)
        buf_add_format(to, "\nThese are the %zu gravest; --to table lists all.\n",
                       report->most_severe_count);
    if (report->brief_alarms)
        buf_add_format(to, "%s%s\n", hidden ? "" : "\n", phrase_brief_alarms(report).text);
}

static int write_episode(const struct verdict_log *log, const struct episode *episode,
                         const struct schema *schema, struct sink *out, struct error *err)
{
    struct episode_row row = {.node = log->nodes.items[episode->node],
                              .span = {episode->start, episode->end},
                              .verdict = log->verdicts.items[episode->verdict],
                              .confidence = episode->confidence,
                              .evidence = episode->evidence,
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

int summary_write_rows(const struct report *report, struct sink *out, struct error *err)
{
    struct schema *schema = episode_row_schema(report->log.verdicts.items[HEALTHY_VERDICT],
                                               report->log.has_evidence, err);
    int status = schema ? sink_header(out, schema, err) : -1;
    for (size_t i = 0; i < report->count && status == 0; i++)
        status = write_episode(&report->log, &report->episodes[i], schema, out, err);
    schema_release(schema);
    return status;
}
