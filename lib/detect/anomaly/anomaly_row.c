#include "detect/anomaly/anomaly_row.h"

int anomaly_writer_bind(struct anomaly_writer *writer, const struct schema *keys, struct error *err)
{
    writer->layout =
        (struct prediction_layout){.has_anomaly_score = true, .reasons = writer->reasons};
    writer->key_count = keys->count;
    schema_release(writer->schema);
    struct schema *schema = writer->schema = prediction_schema(&writer->layout, keys, err);
    if (!schema || schema_add(schema, COLUMN_SINCE, TYPE_DOUBLE, ROLE_VALUE, err) < 0 ||
        schema_add(schema, COLUMN_EVIDENCE, TYPE_TEXT, ROLE_VALUE, err) < 0)
        return -1;
    writer->evidence_slots = evidence_slots_of(schema);
    RESIZE(writer->fields, schema->field_count);
    RESIZE(writer->numbers, schema->width);
    return sink_header(writer->next, schema, err);
}

double anomaly_confidence(const struct anomaly_report *report)
{
    if (strcmp(report->verdict, VERDICT_NO_DATA) == 0)
        return 1;
    double share = report->score / (report->score + report->threshold);
    if (isnan(share))
        return NAN;
    return fmax(is_anomalous(report) ? share : 1 - share, 0.5);
}

struct anomaly_report *anomaly_report_keep(struct arena *arena, struct anomaly_report report,
                                           size_t reasons)
{
    anomaly_explain(&report, true);
    report.count = min_size(report.count, reasons);
    size_t listed = report.count * sizeof *report.deviations, said = strlen(report.sentence) + 1;
    struct anomaly_report *kept = arena_take(arena, sizeof report + listed + said);
    report.deviations = listed ? memcpy(kept + 1, report.deviations, listed) : NULL;
    report.sentence = memcpy((char *)(kept + 1) + listed, report.sentence, said);
    *kept = report;
    return kept;
}

static void put_reasons(const struct prediction *row, const struct anomaly_report *report)
{
    for (size_t i = 0; i < row->layout->reasons; i++) {
        const struct deviation *d = i < report->count ? &report->deviations[i] : NULL;
        if (d && d->size > 0)
            prediction_set_reason(row, i,
                                  &(struct reason){d->metric, d->size / report->total, d->size,
                                                   deviation_kind_name(d->kind), d->value, d->low,
                                                   d->high});
        else
            prediction_set_reason(row, i, NULL);
    }
}

int anomaly_writer_write(struct anomaly_writer *writer, const struct field *keys,
                         const struct anomaly_report *report, struct error *err)
{
    memcpy(writer->fields, keys, writer->key_count * sizeof *keys);
    struct prediction row = {&writer->layout, writer->fields + writer->key_count, writer->numbers};
    prediction_set_verdict(&row, report->verdict, anomaly_confidence(report));
    prediction_set_anomaly_score(&row, report->score, report->threshold);
    if (writer->reasons)
        put_reasons(&row, report);
    evidence_put((struct evidence){.since = report->since, .sentence = report->sentence},
                 &writer->evidence_slots, writer->fields, (union cell *)writer->numbers);
    return sink_row(writer->next,
                    &(struct row){writer->schema, writer->fields, as_cells(writer->numbers)}, err);
}

void anomaly_writer_free(struct anomaly_writer *writer)
{
    schema_release(writer->schema);
    free(writer->fields);
    free(writer->numbers);
}
