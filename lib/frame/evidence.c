#include "frame/evidence.h"

#include <string.h>

#include "frame/prediction.h"

struct evidence_slots evidence_slots_of(const struct schema *schema)
{
    const struct column *since = schema_find(schema, COLUMN_SINCE);
    bool holds_times = since && !column_is_field(since) && since->type == TYPE_DOUBLE;
    return (struct evidence_slots){.faults = schema_field(schema, COLUMN_FAULTS),
                                   .since = holds_times ? since->slot : NOT_FOUND,
                                   .culprit = schema_field(schema, COLUMN_CULPRIT),
                                   .sentence = schema_field(schema, COLUMN_EVIDENCE),
                                   .severity = schema_field(schema, COLUMN_SEVERITY),
                                   .scope = schema_field(schema, COLUMN_SCOPE),
                                   .action = schema_field(schema, COLUMN_ACTION),
                                   .info = schema_field(schema, COLUMN_INFO),
                                   .advice = schema_field(schema, COLUMN_ADVICE),
                                   .set_aside = schema_field(schema, KEY_SET_ASIDE)};
}

struct evidence row_evidence(const struct row *row, const struct evidence_slots *slots)
{
    return (struct evidence){
        .faults = row_text(row, slots->faults),
        .since = slots->since == NOT_FOUND ? NAN : row->cells[slots->since].real,
        .culprit = row_text(row, slots->culprit),
        .sentence = text_or(row_text(row, slots->set_aside), row_text(row, slots->sentence)),
        .assessment = assessment_named(row_text(row, slots->severity), row_text(row, slots->scope),
                                       row_text(row, slots->action)),
        .info = row_text(row, slots->info),
        .advice = row_text(row, slots->advice)};
}

static void put_text(struct field *fields, size_t slot, const char *text)
{
    if (slot != NOT_FOUND)
        fields[slot] = (struct field){text, NAN};
}

void evidence_put(struct evidence evidence, const struct evidence_slots *slots,
                  struct field *fields, union cell *cells)
{
    put_text(fields, slots->faults, evidence.faults);
    put_text(fields, slots->culprit, evidence.culprit);
    put_text(fields, slots->sentence, evidence.sentence);
    put_text(fields, slots->severity, severity_names[evidence.assessment.severity]);
    put_text(fields, slots->scope, scope_names[evidence.assessment.scope]);
    put_text(fields, slots->action, action_names[evidence.assessment.action]);
    put_text(fields, slots->info, evidence.info);
    put_text(fields, slots->advice, evidence.advice);
    if (slots->since != NOT_FOUND)
        cells[slots->since].real = evidence.since;
}

int evidence_add_columns(struct schema *schema, struct error *err)
{
    static const char *const names[] = {COLUMN_FAULTS,   COLUMN_SINCE,    COLUMN_CULPRIT,
                                        COLUMN_EVIDENCE, COLUMN_SEVERITY, COLUMN_SCOPE,
                                        COLUMN_ACTION,   COLUMN_INFO,     COLUMN_ADVICE};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (schema_add(schema, names[i],
                       same_text(names[i], COLUMN_SINCE) ? TYPE_DOUBLE : TYPE_TEXT, ROLE_VALUE,
                       err) < 0)
            return -1;
    return 0;
}

bool has_step_verdicts(const struct schema *schema)
{
    return schema_field(schema, COLUMN_PREDICTED) != NOT_FOUND &&
           schema_find(schema, COLUMN_EVIDENCE) &&
           (schema_find(schema, COLUMN_FAULTS) || schema_find(schema, COLUMN_SINCE));
}

bool has_detector_verdicts(const struct schema *schema)
{
    return has_step_verdicts(schema) && schema_find(schema, COLUMN_ANOMALY_SCORE);
}

struct assessment assess_verdict(const char *verdict, struct assessment stated, bool is_of_steps)
{
    if (stated.severity)
        return stated;
    if (verdict_lacks_data(verdict))
        return NO_DATA_ASSESSMENT;
    if (is_of_steps && same_text(verdict, VERDICT_ANOMALOUS))
        return ANOMALY_ASSESSMENT;
    return (struct assessment){SEVERITY_CRITICAL, SCOPE_UNSTATED, ACTION_NOTIFY};
}

const char *other_faults(const char *faults)
{
    const char *space = faults ? strchr(faults, ' ') : NULL;
    return space ? space + 1 : NULL;
}

const char *unnamed_culprit(const char *sentence, const char *culprit)
{
    return sentence && culprit && strstr(sentence, culprit) ? NULL : culprit;
}

bool verdict_lacks_data(const char *verdict)
{
    return strcmp(verdict, VERDICT_SILENT) == 0 || strcmp(verdict, VERDICT_NO_DATA) == 0;
}

bool has_finding_columns(const struct schema *schema)
{
    return schema_find(schema, COLUMN_INCIDENT) && schema_find(schema, COLUMN_PREDICTED) &&
           schema_find(schema, COLUMN_EVIDENCE);
}
