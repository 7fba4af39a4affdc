#include "detect/check/check_row.h"

#include "detect/no_data.h"
#include "frame/keys.h"
#include "frame/prediction.h"
#include "frame/service_state.h"

enum { NUMBERS = 2 };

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

static void add_clause(struct buf *to, const struct check_writer *writer, enum clause clause)
{
    static const char *const headings[][2] = {
        [CLEAR] = {"No sign of ", ""},
        [TOO_EARLY] = {"Too early to judge ", "; too early to judge "},
        [UNCHECKED] = {"Could not check ", "; could not check "}};
    size_t listed = 0;
    for (size_t i = 0; i < writer->rules->names.count; i++) {
        if (writer->clauses[i] != clause)
            continue;
        buf_add_text(to, listed++ ? ", " : headings[clause][to->length > 0]);
        buf_add_text(to, writer->rules->names.items[i]);
    }
}

/* Most rows are healthy, and say the same as the row before. */
static const char *all_clear(struct check_writer *writer, const struct check_result *results)
{
    bool is_stale = !writer->clauses;
    if (is_stale)
        writer->clauses = NEW(unsigned char, writer->rules->names.count);
    for (size_t i = 0; i < writer->rules->names.count; i++) {
        enum clause clause = clause_of(&results[i]);
        is_stale |= writer->clauses[i] != clause;
        writer->clauses[i] = (unsigned char)clause;
    }
    if (is_stale) {
        writer->all_clear.length = 0;
        for (enum clause clause = CLEAR; clause < HARMLESS; clause++)
            add_clause(&writer->all_clear, writer, clause);
    }
    return buf_text(&writer->all_clear);
}

static const char *why_healthy(struct check_writer *writer, struct check_result *results)
{
    if (writer->info.length == 0)
        return all_clear(writer, results);
    struct buf *text = &writer->evidence;
    text->length = 0;
    buf_add_text(text, all_clear(writer, results));
    for (size_t i = 0; i < writer->rules->names.count; i++) {
        if (!results[i].assessment.severity)
            continue;
        buf_add_text(text, text->length ? ". Info: " : "Info: ");
        buf_add_text(text, buf_text(&results[i].evidence));
    }
    return buf_text(text);
}

static const char *why_no_data(struct check_writer *writer, const struct check_report *report)
{
    return say_no_data(&writer->evidence,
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
static size_t list_checks(struct check_writer *writer, const struct check_result *results)
{
    static const struct assessment ranks[] = {{SEVERITY_CRITICAL, .action = ACTION_DRAIN},
                                              {SEVERITY_WARNING, .action = ACTION_DRAIN},
                                              {.severity = SEVERITY_CRITICAL},
                                              {.severity = SEVERITY_WARNING}};
    const struct names *checks = &writer->rules->names;
    size_t gravest = NOT_FOUND;
    bool has_faults = false;
    writer->faults.length = writer->info.length = 0;
    for (size_t i = 0; results && i < checks->count; i++) {
        has_faults |= is_fault(results[i].assessment);
        if (results[i].assessment.severity == SEVERITY_INFO)
            add_name(&writer->info, checks->items[i]);
    }
    for (size_t rank = 0; has_faults && rank < COUNT_OF(ranks); rank++) {
        for (size_t i = 0; i < checks->count; i++) {
            if (compare_assessments(results[i].assessment, ranks[rank]) != 0)
                continue;
            add_name(&writer->faults, checks->items[i]);
            gravest = gravest == NOT_FOUND ? i : gravest;
        }
    }
    return gravest;
}

static void put_verdict(struct check_writer *writer, const struct check_report *report,
                        struct field *texts, double *numbers)
{
    const struct names *checks = &writer->rules->names;
    const struct prediction row = {&layout, texts, numbers};
    size_t gravest = list_checks(writer, report->results), judged = 0, with_signals = 0;
    for (size_t i = 0; report->results && i < checks->count; i++) {
        judged += report->results[i].coverage == COVERAGE_FULL;
        with_signals += report->results[i].coverage != COVERAGE_NONE;
    }
    struct evidence evidence = {.faults = text_of(&writer->faults),
                                .since = NAN,
                                .assessment.action = ACTION_NONE,
                                .info = text_of(&writer->info)};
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
            writer->fields[writer->job_slot].text = result->job;
    } else if (with_signals > 0) {
        prediction_set_verdict(&row, VERDICT_HEALTHY, (double)judged / (double)checks->count);
        evidence.sentence = why_healthy(writer, report->results);
    } else {
        prediction_set_verdict(&row, VERDICT_NO_DATA, 1);
        evidence.since = report->no_data_since;
        evidence.sentence = why_no_data(writer, report);
        evidence.assessment = NO_DATA_ASSESSMENT;
    }
    evidence_put(evidence, &writer->evidence_slots, writer->fields, (union cell *)numbers);
    if (writer->writes_detail)
        check_detail_put(&writer->detail, writer->rules, report->results, gravest,
                         writer->fields + writer->schema->field_count - DETAIL_COLUMNS);
}

int check_writer_write(struct check_writer *writer, const struct check_report *report,
                       struct error *err)
{
    struct field *fields = writer->fields, *texts = fields + writer->key_count;
    double numbers[NUMBERS] = {NAN, NAN};
    for (size_t i = 0; i < writer->schema->field_count; i++)
        fields[i] = i < writer->key_count ? report->keys[i] : MISSING_FIELD;
    if (!writer->writes_states)
        put_verdict(writer, report, texts, numbers);
    for (size_t i = 0; writer->writes_states && i < writer->rules->names.count; i++)
        texts[i].text =
            service_state_names[report->results ? state_of(&report->results[i]) : STATE_UNKNOWN];
    return sink_row(writer->next, &(struct row){writer->schema, fields, as_cells(numbers)}, err);
}

void check_writer_free(struct check_writer *writer)
{
    schema_release(writer->schema);
    free(writer->fields);
    free(writer->clauses);
    check_detail_free(&writer->detail);
    buf_free(&writer->info);
    buf_free(&writer->faults);
    buf_free(&writer->evidence);
    buf_free(&writer->all_clear);
}
