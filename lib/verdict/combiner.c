#include "verdict/combiner.h"

#include "base/buf.h"
#include "frame/evidence.h"
#include "frame/keys.h"
#include "frame/normal_class.h"
#include "frame/prediction.h"
#include "series/overdue.h"
#include "series/series_table.h"

/* A verdict holds for this many of its input's windows or steps, which allows for the pause at the
 * start of a job, and for at least this many seconds. */

/* A detector only adds to the others, so that it cannot tell takes nothing from their all-clear. */
enum standing { NOT_HEARD, CANNOT_TELL, NORMAL, LACKS_DATA, UNUSUAL, FAULT };
enum { TEXT_VERDICT, TEXT_FAULTS, TEXT_CULPRIT, TEXT_SENTENCE, TEXT_INFO, TEXT_ADVICE, TEXTS };
enum { KEY_NODE, KEY_JOB, KEY_START, KEY_END, KEYS };

struct input_columns {
    struct key_slots keys;
    struct prediction_columns prediction;
    struct evidence_slots evidence;
    struct normal_class normal;
    bool is_of_steps, is_of_detector, is_lost;
};

struct latest_verdict {
    enum standing standing;
    struct assessment assessment;
    struct field *texts;
    double confidence, since, end, lifetime;
};

struct node {
    const char *name;
    char *job;
    struct span span;             /* of the coming row */
    char *written;                /* the latest row's faults, or else its verdict */
    struct assessment assessment; /* of that row */
    struct node *next_due;
    bool is_due;
    struct latest_verdict latest[];
};

struct combiner {
    struct input_columns *inputs;
    size_t count;
    const char *healthy;
    struct series_table nodes;
    struct node *first_due, **last_due;
    double due_end;
    struct buf faults;
    struct schema *schema;
    struct evidence_slots slots;
    struct sink *next;
};

static const struct prediction_layout layout = {0};

struct combiner *combiner_new(size_t inputs, const char *healthy, struct sink *next)
{
    struct combiner *combiner = NEW(struct combiner, 1);
    *combiner = (struct combiner){.inputs = NEW(struct input_columns, inputs),
                                  .count = inputs,
                                  .healthy = text_or(healthy, VERDICT_HEALTHY),
                                  .last_due = &combiner->first_due,
                                  .next = next};
    for (size_t i = 0; i < inputs; i++)
        combiner->inputs[i].normal.given = healthy;
    return combiner;
}

int combiner_start(struct combiner *combiner, struct error *err)
{
    static const char *const names[KEYS] = {"node", "job", "start", "end"};
    struct schema *keys = schema_new(KIND_PREDICTIONS);
    for (size_t i = 0; i < KEYS; i++)
        schema_append(keys, names[i], key_type(names[i]), ROLE_KEY);
    if (strcmp(combiner->healthy, VERDICT_HEALTHY) != 0)
        recipe_set_text(&keys->recipe, RECIPE_HEALTHY, combiner->healthy);
    combiner->schema = prediction_schema(&layout, keys, err);
    schema_release(keys);
    if (!combiner->schema || evidence_add_columns(combiner->schema, err) < 0)
        return -1;
    combiner->slots = evidence_slots_of(combiner->schema);
    return sink_header(combiner->next, combiner->schema, err);
}

int combiner_bind(struct combiner *combiner, size_t input, const struct schema *schema,
                  struct error *err)
{
    struct input_columns *columns = &combiner->inputs[input];
    if (schema_expect(schema, KIND_PREDICTIONS, err) < 0)
        return -1;
    columns->prediction = prediction_columns_of(schema);
    if (columns->prediction.predicted_slot == NOT_FOUND)
        return fail(err, "no column 'predicted'; give it the output of rfpredict or tscheck");
    columns->keys = key_slots_of(schema);
    columns->evidence = evidence_slots_of(schema);
    columns->is_of_steps = has_step_verdicts(schema);
    columns->is_of_detector = has_detector_verdicts(schema);
    normal_class_bind(&columns->normal, schema);
    normal_class_warn_if_unknown(&columns->normal);
    return 0;
}

int combiner_check(const struct combiner *combiner, size_t input, const struct row *row,
                   double *end, struct error *err)
{
    const struct input_columns *columns = &combiner->inputs[input];
    if (!row_text(row, columns->prediction.predicted_slot))
        return fail(err, "the row has no prediction; correct or remove it");
    *end = row_span(row, &columns->keys).end;
    return isfinite(*end) ? 0 : fail(err, "the row has no end or time, by which to merge it");
}

void combiner_lose(struct combiner *combiner, size_t input)
{
    combiner->inputs[input].is_lost = true;
}

static enum standing standing_of(struct input_columns *columns, const char *verdict)
{
    if (columns->is_of_detector)
        return strcmp(verdict, VERDICT_ANOMALOUS) == 0 ? UNUSUAL
               : strcmp(verdict, VERDICT_HEALTHY) == 0 ? NORMAL
                                                       : CANNOT_TELL;
    if (verdict_lacks_data(verdict))
        return LACKS_DATA;
    if (columns->is_of_steps && strcmp(verdict, VERDICT_ANOMALOUS) == 0)
        return UNUSUAL;
    normal_class_observe(&columns->normal, verdict);
    bool is_normal = columns->is_of_steps && strcmp(verdict, VERDICT_HEALTHY) == 0;
    return is_normal || normal_class_is(&columns->normal, verdict) ? NORMAL : FAULT;
}

static void remember(struct latest_verdict *latest, struct input_columns *columns,
                     const struct row *row, struct span span)
{
    const char *verdict = row_text(row, columns->prediction.predicted_slot);
    const struct column *confidence = columns->prediction.confidence;
    struct evidence evidence = row_evidence(row, &columns->evidence);
    bool goes_on = latest->texts && strcmp(latest->texts[TEXT_VERDICT].text, verdict) == 0;
    double step = latest->texts ? span.end - latest->end : 0;
    struct field texts[TEXTS] = {{verdict, NAN},          {evidence.faults, NAN},
                                 {evidence.culprit, NAN}, {evidence.sentence, NAN},
                                 {evidence.info, NAN},    {evidence.advice, NAN}};
    enum standing standing = standing_of(columns, verdict);
    free(latest->texts);
    *latest = (struct latest_verdict){
        .standing = standing,
        .assessment = standing > NORMAL || verdict_lacks_data(verdict)
                          ? assess_verdict(verdict, evidence.assessment, columns->is_of_steps)
                          : (struct assessment){.action = ACTION_NONE},
        .texts = fields_clone(texts, TEXTS),
        .confidence = confidence && !column_is_field(confidence)
                          ? cell_number(row->cells[confidence->slot], confidence->type)
                          : NAN,
        .since = !isnan(evidence.since) ? evidence.since
                 : goes_on              ? latest->since
                                        : span.start,
        .end = span.end,
        .lifetime = merged_verdicts_overdue_after(fmax(span_length(span), step))};
}

/* Returns what the input says of the node now. A verdict that was not renewed has become `silent`,
 * so that neither an old fault nor an old all-clear stands for ever. */
static struct latest_verdict verdict_now(const struct combiner *combiner, const struct node *node,
                                         size_t input)
{
    static struct field silence[TEXTS] = {[TEXT_VERDICT] = {VERDICT_SILENT, NAN}};
    struct latest_verdict latest = node->latest[input];
    bool has_lapsed = latest.texts && node->span.end - latest.end > latest.lifetime;
    if (!has_lapsed && !combiner->inputs[input].is_lost)
        return latest;
    bool only_adds = combiner->inputs[input].is_of_detector && !combiner->inputs[input].is_lost;
    return (struct latest_verdict){.standing = only_adds ? CANNOT_TELL : LACKS_DATA,
                                   .assessment = NO_DATA_ASSESSMENT,
                                   .texts = silence,
                                   .confidence = NAN,
                                   .since = latest.texts ? latest.end : NAN};
}

/* A class's name may hold spaces, which would make several faults of it. */
static void add_faults(struct buf *to, const struct latest_verdict *latest)
{
    const char *faults = latest->texts[TEXT_FAULTS].text;
    buf_add_text(to, to->length ? " " : "");
    for (const char *at = text_or(faults, latest->texts[TEXT_VERDICT].text); *at; at++)
        buf_add_char(to, (char)(*at == ' ' && !faults ? '_' : *at));
}

/* A model's class has no scope, and takes the verdict from no check, which knows more. */
static bool is_graver(const struct latest_verdict *a, const struct latest_verdict *b)
{
    if (a->standing != b->standing)
        return a->standing > b->standing;
    return a->assessment.scope && b->assessment.scope &&
           compare_assessments(a->assessment, b->assessment) > 0;
}

static int write_node(struct combiner *combiner, struct node *node, struct error *err)
{
    struct latest_verdict gravest = verdict_now(combiner, node, 0);
    bool is_unusual = false;
    const char *info = NULL;
    combiner->faults.length = 0;
    for (size_t i = 0; i < combiner->count; i++) {
        struct latest_verdict latest = verdict_now(combiner, node, i);
        if (latest.standing == FAULT)
            add_faults(&combiner->faults, &latest);
        if (is_graver(&latest, &gravest))
            gravest = latest;
        info = text_or(info, latest.standing != NOT_HEARD ? latest.texts[TEXT_INFO].text : NULL);
        is_unusual |= latest.standing == UNUSUAL;
    }
    if (is_unusual)
        buf_add_text(&combiner->faults,
                     combiner->faults.length ? " " VERDICT_ANOMALOUS : VERDICT_ANOMALOUS);
    bool is_normal = gravest.standing == NORMAL;
    const char *verdict = is_normal ? combiner->healthy : gravest.texts[TEXT_VERDICT].text;
    const char *faults = combiner->faults.length ? buf_text(&combiner->faults) : NULL;
    if (node->span.start == node->span.end && same_text(node->written, text_or(faults, verdict)) &&
        !is_reassessed(node->assessment, gravest.assessment))
        return 0;
    node->assessment = gravest.assessment;
    free(node->written);
    node->written = mem_strdup(text_or(faults, verdict));

    struct field fields[KEYS + 1 + EVIDENCE_TEXTS] = {
        {node->name, NAN}, {node->job, NAN}, {NULL, node->span.start}, {NULL, node->span.end}};
    double numbers[2];
    prediction_set_verdict(&(struct prediction){&layout, fields + KEYS, numbers}, verdict,
                           gravest.confidence);
    evidence_put((struct evidence){faults, is_normal ? NAN : gravest.since,
                                   gravest.texts[TEXT_CULPRIT].text,
                                   gravest.texts[TEXT_SENTENCE].text, gravest.assessment, info,
                                   gravest.texts[TEXT_ADVICE].text},
                 &combiner->slots, fields, (union cell *)numbers);
    node->span.start = node->span.end;
    return sink_row(combiner->next, &(struct row){combiner->schema, fields, as_cells(numbers)},
                    err);
}

int combiner_flush(struct combiner *combiner, struct error *err)
{
    for (struct node *node; (node = combiner->first_due);) {
        combiner->first_due = node->next_due;
        node->is_due = false;
        if (write_node(combiner, node, err) < 0)
            return -1;
    }
    combiner->last_due = &combiner->first_due;
    return 0;
}

int combiner_add(struct combiner *combiner, size_t input, const struct row *row, struct error *err)
{
    struct input_columns *columns = &combiner->inputs[input];
    struct span span = row_span(row, &columns->keys);
    span.start = fmin(span.start, span.end);
    if (span.end != combiner->due_end && combiner_flush(combiner, err) < 0)
        return -1;
    combiner->due_end = span.end;
    struct series *series =
        series_table_touch(&combiner->nodes, row_text(row, columns->keys.node), NULL, 0, err);
    if (!series)
        return -1;
    struct node *node = series->state;
    if (!node) {
        node = series->state = mem_zeroed(1, sizeof *node + combiner->count * sizeof *node->latest);
        node->name = series->node;
        node->span = span;
    }
    /* A late input leaves the node's time as it is, unless its own time has stepped back. */
    if (node->latest[input].texts && span.end < node->latest[input].end)
        node->span = span;
    if (span.end >= node->span.end) {
        node->span = (struct span){fmax(node->span.start, span.start), span.end};
        free(node->job);
        node->job = mem_strdup(row_text(row, columns->keys.job));
    }
    remember(&node->latest[input], columns, row, span);
    if (!node->is_due) {
        node->is_due = true;
        node->next_due = NULL;
        *combiner->last_due = node;
        combiner->last_due = &node->next_due;
    }
    return 0;
}

void combiner_free(struct combiner *combiner)
{
    for (struct series *series = combiner->nodes.oldest; series; series = series->newer) {
        struct node *node = series->state;
        for (size_t i = 0; i < combiner->count; i++)
            free(node->latest[i].texts);
        free(node->job);
        free(node->written);
    }
    series_table_free(&combiner->nodes, free);
    for (size_t i = 0; i < combiner->count; i++)
        normal_class_free(&combiner->inputs[i].normal);
    free(combiner->inputs);
    buf_free(&combiner->faults);
    schema_release(combiner->schema);
    free(combiner);
}
