#include "detect/check/check_row.h"

#include "detect/no_data.h"
#include "frame/keys.h"
#include "frame/prediction.h"
#include "frame/service_state.h"

static const struct prediction_layout layout = {0};

static int add_columns(const struct check_writer *writer, struct schema *schema, struct error *err)
{
    const struct names *checks = &writer->rules->names;
    int status = writer->writes_states ? 0 : evidence_add_columns(schema, err);
    for (size_t i = 0; writer->writes_states && i < checks->count && status == 0; i++)
        status = schema_add(schema, checks->items[i], TYPE_TEXT, ROLE_VALUE, err);
    for (size_t i = 0; writer->writes_detail && i < DETAIL_COLUMNS && status == 0; i++)
        status = schema_add(schema, detail_column_names[i], TYPE_TEXT, ROLE_VALUE, err);
    return status;
}

int check_writer_bind(struct check_writer *writer, const struct schema *keys, struct error *err)
{
    writer->key_count = keys->count;
    writer->job_slot = key_slots_of(keys).job;
    schema_release(writer->schema);
    writer->schema =
        writer->writes_states ? schema_copy(keys) : prediction_schema(&layout, keys, err);
    if (!writer->schema || add_columns(writer, writer->schema, err) < 0)
        return -1;
    writer->evidence_slots = evidence_slots_of(writer->schema);
    RESIZE(writer->fields, writer->schema->field_count);
    return sink_header(writer->next, writer->schema, err);
}

static enum service_state state_of(const struct check_result *result)
{
    return result->coverage == COVERAGE_FULL ? state_of_severity(result->assessment.severity)
                                             : STATE_UNKNOWN;
}

enum clause { CLEAR, TOO_EARLY, UNCHECKED, HARMLESS };

static enum clause clause_of(const struct check_result *result)
{
    return result->assessment.severity         ? HARMLESS
           : result->coverage == COVERAGE_NONE ? UNCHECKED
           : check_is_undecided(result)        ? TOO_EARLY
                                               : CLEAR;
}

static void add_clause(struct buf *to, const struct check_writer *writer,
                       const struct check_draft *draft, enum clause clause)
{
    static const char *const headings[][2] = {
        [CLEAR] = {"No sign of ", ""},
        [TOO_EARLY] = {"Too early to judge ", "; too early to judge "},
        [UNCHECKED] = {"Could not check ", "; could not check "}};
    size_t listed = 0;
    for (size_t i = 0; i < writer->rules->names.count; i++) {
        if (draft->clauses[i] != clause)
            continue;
        buf_add_text(to, listed++ ? ", " : headings[clause][to->length > 0]);
        buf_add_text(to, writer->rules->names.items[i]);
    }
}

/* Most rows are healthy, and say the same as the row before. */
static const char *all_clear(const struct check_writer *writer, struct check_draft *draft,
                             const struct check_result *results)
{
    bool is_stale = !draft->clauses;
    if (is_stale)
        draft->clauses = NEW(unsigned char, writer->rules->names.count);
    for (size_t i = 0; i < writer->rules->names.count; i++) {
        enum clause clause = clause_of(&results[i]);
        is_stale |= draft->clauses[i] != clause;
        draft->clauses[i] = (unsigned char)clause;
    }
    if (is_stale) {
        draft->all_clear.length = 0;
        for (enum clause clause = CLEAR; clause < HARMLESS; clause++)
            add_clause(&draft->all_clear, writer, draft, clause);
    }
    return buf_text(&draft->all_clear);
}

static const char *why_healthy(const struct check_writer *writer, struct check_draft *draft,
                               struct check_result *results)
{
    if (draft->info.length == 0)
        return all_clear(writer, draft, results);
    struct buf *text = &draft->evidence;
    text->length = 0;
    buf_add_text(text, all_clear(writer, draft, results));
    for (size_t i = 0; i < writer->rules->names.count; i++) {
        if (!results[i].assessment.severity)
            continue;
        buf_add_text(text, text->length ? ". Info: " : "Info: ");
        buf_add_text(text, buf_text(&results[i].evidence));
    }
    return buf_text(text);
}

static const char *why_no_data(struct check_draft *draft, const struct check_report *report)
{
    return say_no_data(&draft->evidence,
                       report->results ? "No check has had its signals" : NO_SAMPLE_HAS_COME,
                       report->end - report->no_data_since);
}

static const char *text_of(struct buf *buf)
{
    return buf->length ? buf_text(buf) : NULL;
}

static void add_name(struct buf *list, const char *name)
{
    buf_add_text(list, list->length ? " " : "");
    buf_add_text(list, name);
}

/* Lists the faults, the gravest first, and the checks at info. Returns the gravest's number, or
 * NOT_FOUND. */
static size_t list_checks(const struct check_writer *writer, struct check_draft *draft,
                          const struct check_result *results)
{
    static const struct assessment ranks[] = {{SEVERITY_CRITICAL, .action = ACTION_DRAIN},
                                              {SEVERITY_WARNING, .action = ACTION_DRAIN},
                                              {.severity = SEVERITY_CRITICAL},
                                              {.severity = SEVERITY_WARNING}};
    const struct names *checks = &writer->rules->names;
    size_t gravest = NOT_FOUND;
    bool has_faults = false;
    draft->faults.length = draft->info.length = 0;
    for (size_t i = 0; results && i < checks->count; i++) {
        has_faults |= is_fault(results[i].assessment);
        if (results[i].assessment.severity == SEVERITY_INFO)
            add_name(&draft->info, checks->items[i]);
    }
    for (size_t rank = 0; has_faults && rank < COUNT_OF(ranks); rank++) {
        for (size_t i = 0; i < checks->count; i++) {
            if (compare_assessments(results[i].assessment, ranks[rank]) != 0)
                continue;
            add_name(&draft->faults, checks->items[i]);
            gravest = gravest == NOT_FOUND ? i : gravest;
        }
    }
    return gravest;
}

static void put_verdict(const struct check_writer *writer, struct check_draft *draft,
                        const struct check_report *report, struct field *texts, double *numbers)
{
    const struct names *checks = &writer->rules->names;
    const struct prediction row = {&layout, texts, numbers};
    size_t gravest = list_checks(writer, draft, report->results), judged = 0, with_signals = 0;
    for (size_t i = 0; report->results && i < checks->count; i++) {
        judged += report->results[i].coverage == COVERAGE_FULL;
        with_signals += report->results[i].coverage != COVERAGE_NONE;
    }
    struct evidence evidence = {.faults = text_of(&draft->faults),
                                .since = NAN,
                                .assessment.action = ACTION_NONE,
                                .info = text_of(&draft->info)};
    if (report->results && gravest != NOT_FOUND) {
        struct check_result *result = &report->results[gravest];
        prediction_set_verdict(&row, checks->items[gravest],
                               severity_confidence(result->assessment.severity));
        evidence.since = result->since;
        evidence.culprit = text_of(&result->culprit);
        evidence.sentence = text_of(&result->evidence);
        evidence.assessment = result->assessment;
        evidence.advice = result->advice;
        if (*result->job && writer->job_slot != NOT_FOUND)
            draft->fields[writer->job_slot].text = result->job;
    } else if (with_signals > 0) {
        prediction_set_verdict(&row, VERDICT_HEALTHY, (double)judged / (double)checks->count);
        evidence.sentence = why_healthy(writer, draft, report->results);
    } else {
        prediction_set_verdict(&row, VERDICT_NO_DATA, 1);
        evidence.since = report->no_data_since;
        evidence.sentence = why_no_data(draft, report);
        evidence.assessment = NO_DATA_ASSESSMENT;
    }
    evidence_put(evidence, &writer->evidence_slots, draft->fields, (union cell *)numbers);
    if (writer->writes_detail)
        check_detail_put(&draft->detail, writer->rules, report->results, gravest,
                         draft->fields + writer->schema->field_count - DETAIL_COLUMNS);
}

struct row check_row_of(const struct check_writer *writer, struct check_draft *draft,
                        const struct check_report *report)
{
    struct field *fields = RESERVE(draft->fields, draft->capacity, writer->schema->field_count),
                 *texts = fields + writer->key_count;
    for (size_t i = 0; i < writer->schema->field_count; i++)
        fields[i] = MISSING_FIELD;
    if (!writer->writes_states)
        put_verdict(writer, draft, report, texts, draft->numbers);
    for (size_t i = 0; writer->writes_states && i < writer->rules->names.count; i++)
        texts[i].text =
            service_state_names[report->results ? state_of(&report->results[i]) : STATE_UNKNOWN];
    return (struct row){writer->schema, fields, as_cells(draft->numbers)};
}

int check_writer_write(struct check_writer *writer, const struct field *keys, const struct row *row,
                       struct error *err)
{
    struct field *fields =
        memcpy(writer->fields, row->fields, row->schema->field_count * sizeof *fields);
    for (size_t i = 0; i < writer->key_count; i++)
        fields[i] = fields[i].text ? fields[i] : keys[i];
    return sink_row(writer->next, &(struct row){row->schema, fields, row->cells}, err);
}

void check_writer_free(struct check_writer *writer)
{
    schema_release(writer->schema);
    free(writer->fields);
}

void check_draft_free(struct check_draft *draft)
{
    free(draft->fields);
    free(draft->clauses);
    check_detail_free(&draft->detail);
    buf_free(&draft->info);
    buf_free(&draft->faults);
    buf_free(&draft->evidence);
    buf_free(&draft->all_clear);
}
