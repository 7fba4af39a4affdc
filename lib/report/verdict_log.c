#include "report/verdict_log.h"

#include "base/sort.h"
#include "frame/evidence.h"
#include "frame/keys.h"
#include "frame/normal_class.h"

/* A time further from 0 than this is neither a date nor a sample number. */
#define LARGEST_TIME 1e15

struct log_reader {
    struct sink sink;
    struct verdict_log *log;
    struct normal_class normal;
    struct key_slots keys;
    struct prediction_columns columns;
    struct evidence_slots evidence;
    const struct column *normal_probability;
    const struct column *(*reasons)[REASON_PARTS];
    size_t reason_count;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct log_reader *reader = (struct log_reader *)sink;
    if (schema_expect(schema, KIND_PREDICTIONS, err) < 0)
        return -1;
    reader->keys = key_slots_of(schema);
    reader->columns = prediction_columns_of(schema);
    if (reader->columns.predicted_slot == NOT_FOUND)
        return fail(err, "no column 'predicted'; give it the output of rfpredict");
    reader->evidence = evidence_slots_of(schema);
    reader->log->has_evidence |= reader->evidence.sentence != NOT_FOUND;
    reader->log->is_of_steps &= has_step_verdicts(schema);
    reader->log->is_of_detector &= has_detector_verdicts(schema);
    normal_class_bind(&reader->normal, schema);
    normal_class_warn_if_unknown(&reader->normal);
    reader->normal_probability = probability_column(schema, normal_class_name(&reader->normal));
    for (reader->reason_count = 0;; reader->reason_count++) {
        const struct column **parts =
            RESIZE(reader->reasons, reader->reason_count + 1)[reader->reason_count];
        for (enum reason_part part = 0; part < REASON_PARTS; part++)
            parts[part] = reason_column(schema, part, reader->reason_count + 1);
        if (!parts[REASON_METRIC])
            return 0;
    }
}

static size_t term_in(struct verdict_log *log, const struct row *row, const struct column *column)
{
    const char *text = column && column_is_field(column) ? row_text(row, column->slot) : NULL;
    return text ? names_add(&log->terms, text) : NOT_FOUND;
}

static size_t statement_number(struct verdict_log *log, const char *text)
{
    return text ? names_add(&log->statements, text) : NOT_FOUND;
}

static void take_attributions(const struct log_reader *reader, const struct row *row)
{
    struct verdict_log *log = reader->log;
    for (size_t i = 0; i < reader->reason_count; i++) {
        const struct column *const *parts = reader->reasons[i];
        struct attribution attribution = {
            .metric = term_in(log, row, parts[REASON_METRIC]),
            .feature = term_in(log, row, parts[REASON_FEATURE]),
            .share = fmin(fmax(row_number(row, parts[REASON_SHARE]), 0), 1),
            .effect = row_number(row, parts[REASON_EFFECT]),
            .value = row_number(row, parts[REASON_VALUE]),
            .low = row_number(row, parts[REASON_LOW]),
            .high = row_number(row, parts[REASON_HIGH])};
        if (attribution.metric != NOT_FOUND) {
            RESERVE(log->attributions, log->attribution_capacity, log->attribution_count + 1);
            log->attributions[log->attribution_count++] = attribution;
        }
    }
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    const struct log_reader *reader = (struct log_reader *)sink;
    struct verdict_log *log = reader->log;
    const char *predicted = row_text(row, reader->columns.predicted_slot);
    struct span span = row_span(row, &reader->keys);
    if (!predicted)
        return fail(err, "the row has no prediction; correct or remove it");
    if (!(-LARGEST_TIME < span.start && span.start <= span.end && span.end < LARGEST_TIME))
        return fail(err,
                    "the row has no time, or no valid start and end; judge windows from tswin");
    size_t first_attribution = log->attribution_count;
    take_attributions(reader, row);
    double score = row_number(row, reader->columns.anomaly_score);
    struct evidence evidence = row_evidence(row, &reader->evidence);
    size_t sentence = statement_number(log, evidence.sentence);
    RESERVE(log->windows, log->capacity, log->count + 1);
    log->windows[log->count++] = (struct predicted_window){
        .node = names_add(&log->nodes, text_or(row_text(row, reader->keys.node), "")),
        .verdict = names_add(&log->verdicts, predicted),
        .start = span.start,
        .end = span.end,
        .confidence = row_number(row, reader->columns.confidence),
        .score = score,
        .score_ratio = score == 0 ? 0 : score / row_number(row, reader->columns.threshold),
        .fault_probability = 1 - row_number(row, reader->normal_probability),
        .since = evidence.since,
        .evidence = sentence,
        .culprit = statement_number(log, evidence.culprit),
        .advice = statement_number(log, evidence.advice),
        .assessment = evidence.assessment,
        .first_attribution = first_attribution,
        .attribution_count = log->attribution_count - first_attribution};
    return 0;
}

/* Gives the normal class the number HEALTHY_VERDICT. The others keep their order. */
static void renumber_verdicts(struct verdict_log *log, struct normal_class *normal)
{
    struct names found = log->verdicts;
    for (size_t i = 0; i < found.count; i++)
        normal_class_observe(normal, found.items[i]);
    log->verdicts = (struct names){0};
    names_add(&log->verdicts, normal_class_name(normal));
    size_t *numbers = NEW(size_t, found.count);
    for (size_t i = 0; i < found.count; i++)
        numbers[i] = normal_class_is(normal, found.items[i])
                         ? HEALTHY_VERDICT
                         : names_add(&log->verdicts, found.items[i]);
    for (size_t i = 0; i < log->count; i++)
        log->windows[i].verdict = numbers[log->windows[i].verdict];
    free(numbers);
    names_free(&found);
}

static int by_node_then_time(const void *left, const void *right)
{
    const struct predicted_window *a = left, *b = right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    int order = compare_doubles(&a->start, &b->start);
    order = order ? order : compare_doubles(&a->end, &b->end);
    return order ? order : ORDER(a->verdict, b->verdict);
}

int verdict_log_read(struct verdict_log *log, struct reader *in, const char *healthy,
                     struct error *err)
{
    struct log_reader reader = {
        .sink = {.header = take_header, .row = take_row}, .log = log, .normal.given = healthy};
    log->is_of_steps = log->is_of_detector = true;
    int status = reader_drain(in, &reader.sink, err);
    renumber_verdicts(log, &reader.normal);
    normal_class_free(&reader.normal);
    free(reader.reasons);
    if (status < 0)
        return -1;
    if (log->count == 0)
        return fail(err, "there is no verdict to report; the log may be shorter than a window");
    size_t *renumbered = names_sort(&log->nodes);
    for (size_t i = 0; i < log->count; i++)
        log->windows[i].node = renumbered[log->windows[i].node];
    free(renumbered);
    qsort(log->windows, log->count, sizeof *log->windows, by_node_then_time);
    return 0;
}

void verdict_log_free(struct verdict_log *log)
{
    names_free(&log->nodes);
    names_free(&log->verdicts);
    names_free(&log->terms);
    names_free(&log->statements);
    free(log->windows);
    free(log->attributions);
}
