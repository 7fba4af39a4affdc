#include "forensics/detectors/score_runs.h"

#include "frame/evidence.h"

/* More metrics are weighed than are kept, as the first rows may not show the leading one. */
enum { WEIGHED = 4 * MOST_BLAMED };

struct blame {
    struct difference peak;
    double weight;
};

struct score_run {
    bool is_open;
    struct detection detection;
    char *evidence; /* at the highest score */
    struct blame blames[WEIGHED];
    size_t blame_count;
};

struct score_runs {
    struct sink sink;
    struct investigation *investigation;
    enum origin origin;
    struct key_slots keys;
    struct prediction_columns columns;
    struct evidence_slots evidence;
    const struct column *reasons[MOST_BLAMED][REASON_PARTS];
    struct score_run *alarms; /* by node */
    size_t count;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct score_runs *self = (struct score_runs *)sink;
    (void)err;
    self->keys = key_slots_of(schema);
    self->columns = prediction_columns_of(schema);
    self->evidence = evidence_slots_of(schema);
    for (size_t i = 0; i < MOST_BLAMED; i++)
        for (enum reason_part part = 0; part < REASON_PARTS; part++)
            self->reasons[i][part] = reason_column(schema, part, i + 1);
    return 0;
}

static int by_weight(const void *left, const void *right)
{
    const struct blame *a = left, *b = right;
    return ORDER(b->weight, a->weight) ?: ORDER(a->peak.metric, b->peak.metric);
}

static void close_alarm(struct score_runs *self, struct score_run *alarm)
{
    if (!alarm->is_open)
        return;
    struct detection *detection = &alarm->detection;
    qsort(alarm->blames, alarm->blame_count, sizeof *alarm->blames, by_weight);
    for (; detection->blamed_count < min_size(alarm->blame_count, MOST_BLAMED);
         detection->blamed_count++)
        detection->blamed[detection->blamed_count] = alarm->blames[detection->blamed_count].peak;
    detection->evidence = alarm->evidence;
    if (detection->strength >= self->investigation->options->threshold / USUAL_THRESHOLD)
        investigation_add_detection(self->investigation, (size_t)(alarm - self->alarms),
                                    *detection);
    free(alarm->evidence);
    *alarm = (struct score_run){0};
}

static void add_blame(struct score_runs *self, struct score_run *alarm, const struct row *row,
                      const struct column *const *parts)
{
    const char *name = row_text(row, parts[REASON_METRIC]->slot);
    size_t metric = name ? names_find(&self->investigation->metrics.names, name) : NOT_FOUND;
    size_t at = 0;
    while (at < alarm->blame_count && alarm->blames[at].peak.metric != metric)
        at++;
    if (metric == NOT_FOUND || at == WEIGHED)
        return;
    alarm->blame_count += at == alarm->blame_count;
    struct blame *blame = &alarm->blames[at];
    double effect = row_number(row, parts[REASON_EFFECT]);
    blame->weight += effect;
    if (effect > blame->peak.effect)
        blame->peak =
            (struct difference){metric,
                                deviation_kind_named(row_text(row, parts[REASON_FEATURE]->slot)),
                                effect,
                                row_number(row, parts[REASON_VALUE]),
                                row_number(row, parts[REASON_LOW]),
                                row_number(row, parts[REASON_HIGH]),
                                false};
}

/* The name of a column, unlike a signal's, may hold another user's. */
static const char *sentence_of(const struct score_runs *self, const struct row *row)
{
    const char *metric = row_text(row, self->reasons[0][REASON_METRIC]->slot);
    if (self->investigation->options->job && (!metric || signal_find(metric) == NOT_FOUND))
        return self->origin == BY_PEERS ? "It was unlike the job's other nodes" : NULL;
    return row_evidence(row, &self->evidence).sentence;
}

/* An alarm outlasts its cause, so the detection ends with the last score above the threshold. */
static void extend_alarm(struct score_runs *self, struct score_run *alarm, const struct row *row)
{
    struct span span = row_span(row, &self->keys);
    struct evidence evidence = row_evidence(row, &self->evidence);
    double strength =
        row_number(row, self->columns.anomaly_score) / row_number(row, self->columns.threshold);
    if (!alarm->is_open)
        alarm->detection = (struct detection){
            .origin = self->origin,
            .assessment = {SEVERITY_WARNING, SCOPE_NODE,
                           self->origin == BY_PEERS ? ACTION_NOTIFY : ACTION_NONE},
            .span = {fmin(evidence.since, span.start), span.end},
            .verdict = VERDICT_ANOMALOUS};
    alarm->is_open = true;
    if (!(strength > 1))
        return;
    alarm->detection.span.end = span.end;
    if (strength > alarm->detection.strength) {
        alarm->detection.strength = strength;
        alarm->detection.confidence = row_number(row, self->columns.confidence);
        free(alarm->evidence);
        alarm->evidence = mem_strdup(sentence_of(self, row));
    }
    for (size_t i = 0; i < MOST_BLAMED; i++)
        add_blame(self, alarm, row, self->reasons[i]);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct score_runs *self = (struct score_runs *)sink;
    (void)err;
    const char *name = row_text(row, self->keys.node), *job = row_text(row, self->keys.job);
    size_t node = investigation_node(self->investigation, name);
    if (self->count <= node)
        RESIZE(self->alarms, node + 1);
    while (self->count <= node)
        self->alarms[self->count++] = (struct score_run){0};
    struct span span = row_span(row, &self->keys);
    bool counts = self->origin == BY_DETECTOR || (job && !same_text(job, "0"));
    bool is_alarm =
        counts && same_text(row_text(row, self->columns.predicted_slot), VERDICT_ANOMALOUS);
    double score = row_number(row, self->columns.anomaly_score);
    if (self->origin == BY_PEERS && counts && !isnan(score))
        ranking_add(&self->investigation->peers, text_or(name, ""), span_length(span), is_alarm,
                    score, sentence_of(self, row));
    if (!is_alarm || span.start < self->alarms[node].detection.span.start)
        close_alarm(self, &self->alarms[node]);
    if (is_alarm)
        extend_alarm(self, &self->alarms[node], row);
    return 0;
}

static int finish(struct sink *sink, struct error *err)
{
    struct score_runs *self = (struct score_runs *)sink;
    (void)err;
    for (size_t i = 0; i < self->count; i++)
        close_alarm(self, &self->alarms[i]);
    return 0;
}

static void release(struct sink *sink)
{
    struct score_runs *self = (struct score_runs *)sink;
    for (size_t i = 0; i < self->count; i++)
        free(self->alarms[i].evidence);
    free(self->alarms);
    free(self);
}

struct sink *score_runs_new(struct investigation *investigation, enum origin origin)
{
    struct score_runs *self = NEW(struct score_runs, 1);
    *self = (struct score_runs){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .investigation = investigation,
        .origin = origin};
    return &self->sink;
}
