#include "forensics/detectors/given_findings.h"

#include "forensics/finding_columns.h"
#include "series/input/log_reading.h"
#include "text/timestamp.h"

struct finding_reader {
    struct sink sink;
    struct investigation *investigation;
    struct key_slots keys;
    struct names seen; /* a node may be asked twice */
    size_t *nodes;     /* of each given detection */
    size_t capacity;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    ((struct finding_reader *)sink)->keys = key_slots_of(schema);
    return has_finding_columns(schema)
               ? 0
               : fail(err, "these rows are no findings; keep them in a file of their own");
}

/* CSV takes a name that is all digits for a number. */
static const char *text_in(struct investigation *investigation, const struct row *row,
                           const char *name)
{
    const struct column *column = schema_find(row->schema, name);
    double number = row_number(row, column);
    if (isnan(number))
        return investigation_text(investigation, row_text(row, schema_field(row->schema, name)));
    char *digits = mem_format("%.15g", number);
    const char *text = investigation_text(investigation, digits);
    free(digits);
    return text;
}

static double number_in(const struct row *row, enum finding_number number)
{
    return row_number(row, schema_find(row->schema, finding_number_names[number]));
}

static enum origin origin_of(const struct detection *detection)
{
    return verdict_lacks_data(detection->verdict)        ? BY_GAP
           : detection->assessment.action <= ACTION_NONE ? BY_DETECTOR
           : detection->check                            ? BY_CHECK
                                                         : BY_EVENT;
}

static void take_reasons(struct investigation *investigation, const struct row *row,
                         struct detection *detection)
{
    for (size_t i = 1; i <= SHOWN_METRICS; i++) {
        const struct column *of[REASON_PARTS];
        for (enum reason_part part = 0; part < REASON_PARTS; part++)
            of[part] = reason_column(row->schema, part, i);
        if (!of[REASON_METRIC] || !of[REASON_FEATURE])
            return;
        const char *metric = text_in(investigation, row, of[REASON_METRIC]->name),
                   *kind = text_in(investigation, row, of[REASON_FEATURE]->name);
        if (!metric || !kind)
            return;
        struct traced_metric unknown = {.class = METRIC_UNKNOWN, .source = NOT_FOUND};
        detection->reasons[detection->reason_count++] = (struct difference){
            .metric = metric_table_add(&investigation->metrics, metric, unknown),
            .kind = deviation_kind_named(kind),
            .effect = row_number(row, of[REASON_EFFECT]),
            .value = row_number(row, of[REASON_VALUE]),
            .low = row_number(row, of[REASON_LOW]),
            .high = row_number(row, of[REASON_HIGH])};
    }
}

static bool is_repeat(struct finding_reader *reader, size_t node, const struct detection *detection)
{
    char *key = mem_format("%zu %a %s\n%s", node, detection->span.start, detection->verdict,
                           text_or(detection->culprit, ""));
    size_t known = reader->seen.count;
    bool is_known = names_add(&reader->seen, key) < known;
    free(key);
    return is_known;
}

static void cover_log(struct investigation *investigation, size_t node, const struct row *row,
                      struct span span)
{
    struct span told = {number_in(row, LOG_START), number_in(row, LOG_END)};
    struct extent *log = &investigation->nodes[node].log;
    span = is_date(told.start) && is_date(told.end) ? span_union(span, told) : span;
    span = log->end == 0 ? span : span_union(span, (struct span){log->start, log->end});
    *log = (struct extent){span.start, span.end, fmin(fmax(number_in(row, LOG_PERIOD), 0), 1e6)};
    investigation_cover(investigation, span);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct finding_reader *reader = (struct finding_reader *)sink;
    struct investigation *self = reader->investigation;
    struct detection detection = {
        .assessment =
            assessment_named(text_in(self, row, COLUMN_SEVERITY), text_in(self, row, COLUMN_SCOPE),
                             text_in(self, row, COLUMN_ACTION)),
        .span = row_span(row, &reader->keys),
        .verdict = text_in(self, row, COLUMN_PREDICTED),
        .evidence = text_in(self, row, COLUMN_EVIDENCE),
        .culprit = text_in(self, row, COLUMN_CULPRIT),
        .advice = text_in(self, row, COLUMN_ADVICE),
        .job = text_in(self, row, "job"),
        .user = text_in(self, row, COLUMN_USER),
        .confidence = row_number(row, schema_find(row->schema, COLUMN_CONFIDENCE))};
    if (!detection.verdict || !(span_length(detection.span) >= 0) ||
        !(fabs(detection.span.start) + fabs(detection.span.end) < 2 * latest_date))
        return fail(err, "a finding needs a verdict, a start and an end; give the rows as "
                         "vitals-forensics wrote them");
    size_t node = investigation_node(self, row_text(row, reader->keys.node));
    if (is_repeat(reader, node, &detection))
        return 0;
    detection.check = rules_find_check(&self->rules, detection.verdict);
    detection.origin = origin_of(&detection);
    detection.is_instant = span_length(detection.span) == 0;
    take_reasons(self, row, &detection);
    cover_log(self, node, row, detection.span);
    struct detection_list *given = &self->given;
    RESERVE(reader->nodes, reader->capacity, given->count + 1)[given->count] = node;
    RESERVE(given->items, given->capacity, given->count + 1)[given->count] = detection;
    given->count++;
    return 0;
}

static void add_finding(struct investigation *investigation, size_t node, struct detection *lead)
{
    struct finding *finding = finding_list_add(&investigation->findings, lead);
    finding->node = node;
    finding->verdict = lead->verdict;
    finding->culprit = lead->culprit;
    finding->advice = lead->advice;
    finding->assessment = lead->assessment;
    finding->job = lead->job;
    finding->user = lead->user;
    finding->narrative = NEW(struct narrative_line, finding->narrative_length = 1);
    *finding->narrative =
        (struct narrative_line){lead->span.start, text_or(lead->evidence, ""), true, true};
    finding->reason_count = lead->reason_count;
    memcpy(finding->reasons, lead->reasons, sizeof lead->reasons);
}

int read_given_findings(struct investigation *investigation, const struct log_set *logs,
                        struct error *err)
{
    struct finding_reader reader = {.sink = {.header = take_header, .row = take_row},
                                    .investigation = investigation};
    struct filter_options of_nodes = node_filter(investigation->options);
    int status = 0;
    for (const struct log_file *file = logs->files; file < logs->files + logs->count; file++) {
        if (file->probe.kind != LOG_OF_FINDINGS || status < 0)
            continue;
        if (investigation->options->job) {
            status = fail(err, "%s: findings name other users, so give a job the logs themselves",
                          file->path);
            continue;
        }
        investigation->has_findings = true;
        struct sink *filter = filter_new(&of_nodes, &reader.sink, err);
        status = filter ? log_set_read_file(logs, file, filter, err) : -1;
        sink_free(filter);
    }
    for (size_t i = 0; reader.nodes && i < investigation->given.count; i++)
        add_finding(investigation, reader.nodes[i], &investigation->given.items[i]);
    names_free(&reader.seen);
    free(reader.nodes);
    free(of_nodes.conditions.items);
    return status;
}
