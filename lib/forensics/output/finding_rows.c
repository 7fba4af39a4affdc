#include "forensics/output/finding_rows.h"

#include "forensics/finding_columns.h"

enum { NARRATIVE_LINES_IN_ROW = 12 };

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
    if (finding->job_words)
        buf_add_format(to, ". %s", finding->job_words);
}

static int write_finding(const struct investigation *investigation, const struct finding *finding,
                         const struct schema *schema, struct sink *out, struct error *err)
{
    struct buf evidence = {0};
    add_evidence(&evidence, investigation, finding);
    const struct extent *log = &investigation->nodes[finding->node].log;
    struct episode_row row = {.node = investigation->nodes[finding->node].name,
                              .span = finding->span,
                              .verdict = finding->verdict,
                              .confidence = finding->lead->confidence,
                              .reason_count = min_size(finding->reason_count, SHOWN_METRICS),
                              .evidence = buf_text(&evidence),
                              .culprit = finding->culprit,
                              .assessment = finding->assessment,
                              .advice = finding->advice,
                              .more_fields = {{finding->job, NAN}, {finding->user, NAN}},
                              .more_numbers = {[FINDING_INCIDENT] = (double)finding->incident,
                                               [LOG_START] = log->start,
                                               [LOG_END] = log->end,
                                               [LOG_PERIOD] = log->period}};
    double total = 0;
    for (size_t i = 0; i < row.reason_count; i++)
        total += finding->reasons[i].effect;
    for (size_t i = 0; i < row.reason_count; i++) {
        const struct difference *d = &finding->reasons[i];
        row.reasons[i] = (struct reason){metric_name(&investigation->metrics, d->metric),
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
    if (!schema)
        return -1;
    schema_append(schema, "job", TYPE_TEXT, ROLE_KEY);
    schema_append(schema, COLUMN_USER, TYPE_TEXT, ROLE_VALUE);
    for (size_t i = 0; i < FINDING_NUMBERS; i++)
        schema_append(schema, finding_number_names[i], TYPE_DOUBLE, ROLE_VALUE);
    int status = sink_header(out, schema, err);
    for (size_t i = 0; i < investigation->findings.count && status == 0; i++)
        status = write_finding(investigation, &investigation->findings.items[i], schema, out, err);
    schema_release(schema);
    return status;
}
