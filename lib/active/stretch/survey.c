#include "active/stretch/survey.h"

#include "base/note.h"
#include "forensics/detectors/sample_stage.h"
#include "label/scope.h"
#include "series/window/unwindow.h"

struct survey_stage {
    struct sink sink;
    struct survey *survey;
    struct sink *unwindower, *detections;
    struct schema *key_schema;
    struct key_slots keys;
    struct field *fields;
    size_t *latest, node_count; /* each node's latest series, or NOT_FOUND */
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct survey_stage *stage = (struct survey_stage *)sink;
    stage->keys = key_slots_of(schema);
    schema_release(stage->key_schema);
    stage->key_schema = schema_with_keys_of(schema, KIND_PREDICTIONS);
    RESIZE(stage->fields, stage->key_schema->field_count);
    note_mute(true);
    int status = sink_header(stage->unwindower, schema, err);
    note_mute(false);
    return status;
}

static bool continues(const struct surveyed_series *series, const struct row *window,
                      struct span span)
{
    double tolerance = span_length(span) / (double)window->schema->depth / 2;
    return span.start >= series->span.start && span.start <= series->span.end + tolerance &&
           same_text(row_key(series->keys, "job"), row_key(window, "job")) &&
           same_text(row_key(series->keys, "run"), row_key(window, "run"));
}

static void add_window(struct survey_stage *stage, const struct row *row, struct span span)
{
    struct survey *survey = stage->survey;
    size_t node = investigation_node(&survey->investigation, row_text(row, stage->keys.node));
    while (stage->node_count <= node) {
        RESIZE(stage->latest, stage->node_count + 1);
        stage->latest[stage->node_count++] = NOT_FOUND;
    }
    size_t *latest = &stage->latest[node];
    if (*latest != NOT_FOUND && continues(&survey->series[*latest], row, span)) {
        survey->series[*latest].span = span_union(survey->series[*latest].span, span);
        return;
    }
    row_copy_keys(row, stage->fields);
    RESERVE(survey->series, survey->capacity, survey->count + 1);
    survey->series[ *latest = survey->count++] =
        (struct surveyed_series){node, span, span_length(span),
                                 row_clone(&(struct row){stage->key_schema, stage->fields, NULL})};
}

/* What is amiss with the samples was said when they were cut into windows. */
static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct survey_stage *stage = (struct survey_stage *)sink;
    struct span span = row_span(row, &stage->keys);
    if (span_length(span) > 0 && isfinite(span_length(span)))
        add_window(stage, row, span);
    note_mute(true);
    int status = sink_row(stage->unwindower, row, err);
    note_mute(false);
    return status;
}

static bool is_traced(const struct investigation *investigation, size_t metric)
{
    for (size_t node = 0; node < investigation->node_names.count; node++)
        if (trace_values(trace_of(investigation, node), metric))
            return true;
    return false;
}

/* Signals stand for the sources that they come from. The signals are the first metrics. */
static int by_family_and_rank(const void *left, const void *right)
{
    const struct quantity *a = &quantities[*(const size_t *)left],
                          *b = &quantities[*(const size_t *)right];
    return a->family != b->family ? (int)a->family - (int)b->family : (int)a->rank - (int)b->rank;
}

static void choose_metrics(struct survey *survey)
{
    const struct metric_table *table = &survey->investigation.metrics;
    size_t signals = 0;
    survey->shown = NEW(size_t, table->names.count);
    for (size_t i = 0; i < table->names.count; i++) {
        const struct traced_metric *metric = &table->items[i];
        bool is_shown = metric->signal
                            ? signal_may_be_reason(metric->signal)
                            : signals == 0 || (metric->class == METRIC_UNKNOWN &&
                                               (table->known_columns[metric->source] == 0 ||
                                                !*table->sources.items[metric->source]));
        if (is_shown && is_traced(&survey->investigation, i)) {
            survey->shown[survey->shown_count++] = i;
            signals += metric->signal != NULL;
        }
    }
    qsort(survey->shown, signals, sizeof *survey->shown, by_family_and_rank);
}

/* A detector that calls most of a node's time unusual has learnt some other normal, as where short
 * runs of different applications follow each other. */
static void dismiss_constant_alarms(struct survey *survey)
{
    struct investigation *investigation = &survey->investigation;
    double *balance = NEW(double, investigation->node_names.count);
    for (size_t i = 0; i < survey->count; i++)
        balance[survey->series[i].node] -= span_length(survey->series[i].span) / 2;
    for (size_t node = 0; node < investigation->node_names.count; node++) {
        struct detection_list *list = &investigation->nodes[node].detections;
        FOR_EACH_DETECTION(detection, list)
            balance[node] += detection->origin == BY_DETECTOR ? span_length(detection->span) : 0;
        FOR_EACH_DETECTION(detection, list)
            if (detection->origin == BY_DETECTOR && balance[node] > 0)
                detection->disposition = DROPPED;
    }
    free(balance);
}

/* A slight leak is worth a question, and a busy disk is not. */
static void keep_faults_and_rises(struct detection_list *list)
{
    size_t kept = 0;
    FOR_EACH_DETECTION(detection, list)
        if (is_fault(detection->assessment) || detection->is_rise)
            list->items[kept++] = *detection;
    list->count = kept;
}

static int finish(struct sink *sink, struct error *err)
{
    struct survey_stage *stage = (struct survey_stage *)sink;
    note_mute(true);
    int status = sink_finish(stage->unwindower, err) < 0 ? -1 : sink_finish(stage->detections, err);
    note_mute(false);
    choose_metrics(stage->survey);
    for (size_t node = 0; node < stage->survey->investigation.node_names.count; node++)
        keep_faults_and_rises(&stage->survey->investigation.nodes[node].detections);
    dismiss_constant_alarms(stage->survey);
    return status;
}

static void release(struct sink *sink)
{
    struct survey_stage *stage = (struct survey_stage *)sink;
    sink_free(stage->unwindower);
    sink_free(stage->detections);
    schema_release(stage->key_schema);
    free(stage->fields);
    free(stage->latest);
    free(stage);
}

struct sink *survey_stage_new(struct survey *survey, bool runs_detectors, struct error *err)
{
    survey->options = usual_forensics_options();
    survey->investigation.options = &survey->options;
    if (rules_load(&survey->investigation.rules, &survey->options.rules, NULL, err) < 0)
        return NULL;
    struct survey_stage *stage = NEW(struct survey_stage, 1);
    *stage = (struct survey_stage){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .survey = survey,
        .detections = sample_stage_new(&survey->investigation, runs_detectors)};
    stage->unwindower = unwindower_new(stage->detections);
    return &stage->sink;
}

void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        row_free(survey->series[i].keys);
    free(survey->series);
    free(survey->shown);
    investigation_free(&survey->investigation);
}

const struct detection *survey_main_detection(const struct survey *survey, size_t node,
                                              struct span span)
{
    if (node == NOT_FOUND)
        return NULL;
    const struct detection *best = NULL;
    double best_rank = 0;
    FOR_EACH_DETECTION(detection, &survey->investigation.nodes[node].detections) {
        double share = shared_length(detection->span, span) / span_length(span);
        double rank = share + (detection->origin == BY_CHECK);
        if (detection->disposition != DROPPED && is_fault(detection->assessment) && share > 0.5 &&
            rank > best_rank) {
            best = detection;
            best_rank = rank;
        }
    }
    return best;
}

bool survey_metric_fills(const struct survey *survey, size_t metric)
{
    const struct quantity *signal = survey->investigation.metrics.items[metric].signal;
    return signal && (signal->family == FAMILY_MEMORY || signal->family == FAMILY_SPACE ||
                      signal->family == FAMILY_FILES);
}
