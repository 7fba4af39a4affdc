#include "forensics/detectors/check_runs.h"

#include "detect/check/check_stage.h"

enum { MOST_PARTS = 6 };

/* The time for which a check said one thing of one program or device. */
struct part {
    const struct condition *condition;
    struct assessment assessment;
    double seconds, raised;
    char *evidence, *culprit, *program, *device, *job, *user; /* the latest */
};

/* The time for which a check has held, either at info or as a fault. */
struct interval {
    struct span span;
    struct part *parts; /* NULL if it does not hold */
    size_t part_count;
    bool is_rise;
};

struct run {
    struct interval info, fault;
    size_t number; /* of the runs before */
    size_t rise;   /* the latest detection, plus 1, while its rise is kept; else 0 */
};

struct check_runs {
    struct sink sink;
    struct investigation *investigation;
    struct check_options options;
    struct sink *checks;
    struct run *runs; /* by node, then by check */
    size_t count;
};

static void part_free(struct part *part)
{
    free(part->evidence);
    free(part->culprit);
    free(part->program);
    free(part->device);
    free(part->job);
    free(part->user);
    *part = (struct part){0};
}

static void interval_free(struct interval *interval)
{
    for (size_t i = 0; i < interval->part_count; i++)
        part_free(&interval->parts[i]);
    free(interval->parts);
    *interval = (struct interval){0};
}

static int compare_parts(const struct part *a, const struct part *b)
{
    return compare_assessments(a->assessment, b->assessment) ?: ORDER(a->seconds, b->seconds);
}

/* A detection is told by its worst part, and of those by the longest. */
static void close_interval(struct check_runs *self, size_t at, struct interval *interval)
{
    if (!interval->parts)
        return;
    const struct names *checks = &self->investigation->rules.names;
    const struct part *worst = interval->parts;
    for (const struct part *part = worst; part < interval->parts + interval->part_count; part++)
        worst = compare_parts(part, worst) > 0 ? part : worst;
    const struct condition *condition = worst->condition;
    size_t node = at / checks->count;
    struct run *run = &self->runs[at];
    investigation_add_detection(
        self->investigation, node,
        (struct detection){.origin = BY_CHECK,
                           .assessment = worst->assessment,
                           .span = interval->span,
                           .verdict = checks->items[at % checks->count],
                           .evidence = worst->evidence,
                           .culprit = worst->culprit,
                           .advice = condition->advice,
                           .confidence = severity_confidence(worst->assessment.severity),
                           .is_instant = condition->wait == 0 && condition->trend_span == 0 &&
                                         condition->sustains == NO_OPERATION,
                           .program = worst->program,
                           .device = worst->device,
                           .job = worst->job,
                           .user = worst->user,
                           .run = run->number + 1,
                           .raised = worst->raised,
                           .is_rise = interval->is_rise,
                           .kept_until = interval->span.end});
    if (interval == &run->fault)
        run->rise = interval->is_rise ? self->investigation->nodes[node].detections.count : 0;
    interval_free(interval);
}

static void close_run(struct check_runs *self, size_t at)
{
    struct run *run = &self->runs[at];
    close_interval(self, at, &run->fault);
    close_interval(self, at, &run->info);
    run->number++;
}

/* Where there is no room for a new part, it takes the place of the least. */
static struct part *find_part(struct interval *interval, const struct check_result *result)
{
    struct part *least = interval->parts, *end = least + interval->part_count;
    for (struct part *part = interval->parts; part < end; part++) {
        if (part->condition->sentence == result->condition->sentence &&
            !is_reassessed(part->assessment, result->assessment) &&
            same_text(part->program, result->process.name) &&
            same_text(part->device, result->device))
            return part;
        least = compare_parts(part, least) < 0 ? part : least;
    }
    struct part *part =
        interval->part_count < MOST_PARTS ? &interval->parts[interval->part_count++] : least;
    part_free(part);
    memset(part, 0, sizeof *part);
    part->condition = result->condition;
    part->assessment = result->assessment;
    part->program = mem_strdup(result->process.name);
    part->device = mem_strdup(result->device);
    part->job = mem_strdup(result->job);
    part->user = mem_strdup(result->process.user);
    return part;
}

/* An alarm is held for a while after its evidence has ended, which is no part of the fault. */
static void extend_interval(struct interval *interval, struct check_result *result,
                            struct span step)
{
    if (!result->is_fresh)
        return;
    if (!interval->parts)
        *interval = (struct interval){.span.start = fmin(result->since, step.start),
                                      .parts = NEW(struct part, MOST_PARTS),
                                      .is_rise = true};
    interval->span.end = step.end;
    interval->is_rise &= result->condition->tells_rise;
    struct part *part = find_part(interval, result);
    part->raised = part->seconds > 0 ? part->raised : step.end;
    part->seconds += span_length(step);
    replace_text(&part->evidence, buf_text(&result->evidence));
    replace_text(&part->culprit, buf_text(&result->culprit));
}

/* `result` is NULL if no sample has come. */
static void advance_run(struct check_runs *self, size_t at, struct node_record *node,
                        struct check_result *result, struct span step)
{
    struct run *run = &self->runs[at];
    struct assessment assessment = result ? result->assessment : (struct assessment){0};
    bool steps_back = (run->fault.parts && step.start < run->fault.span.start) ||
                      (run->info.parts && step.start < run->info.span.start);
    if (!assessment.severity || steps_back)
        close_run(self, at);
    else if (!is_fault(assessment))
        close_interval(self, at, &run->fault);
    if (result && assessment.severity)
        extend_interval(is_fault(assessment) ? &run->fault : &run->info, result, step);
    run->rise = result && result->rise.is_kept && !run->fault.parts ? run->rise : 0;
    if (run->rise)
        node->detections.items[run->rise - 1].kept_until = step.end;
}

static void take_results(void *context, const char *name, struct span step,
                         struct check_result *results)
{
    struct check_runs *self = context;
    size_t checks = self->investigation->rules.names.count;
    size_t node = investigation_node(self->investigation, name), first = node * checks;
    struct node_record *record = &self->investigation->nodes[node];
    if (self->count < first + checks)
        RESIZE(self->runs, first + checks);
    while (self->count < first + checks)
        self->runs[self->count++] = (struct run){0};
    for (size_t i = 0; i < checks; i++) {
        advance_run(self, first + i, record, results ? &results[i] : NULL, step);
        if (!results || results[i].coverage == COVERAGE_NONE)
            continue;
        record->coverage = record->coverage ? record->coverage : NEW(enum coverage, checks);
        record->coverage[i] = max_size(record->coverage[i], results[i].coverage);
    }
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    return sink_header(((struct check_runs *)sink)->checks, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    return sink_row(((struct check_runs *)sink)->checks, row, err);
}

static int finish(struct sink *sink, struct error *err)
{
    struct check_runs *self = (struct check_runs *)sink;
    int status = sink_finish(self->checks, err);
    for (size_t i = 0; i < self->count; i++)
        close_run(self, i);
    return status;
}

static void release(struct sink *sink)
{
    struct check_runs *self = (struct check_runs *)sink;
    for (size_t i = 0; i < self->count; i++) {
        interval_free(&self->runs[i].info);
        interval_free(&self->runs[i].fault);
    }
    sink_free(self->checks);
    free(self->runs);
    free(self);
}

struct sink *check_runs_new(struct investigation *investigation, const struct converter **converter)
{
    struct check_runs *self = NEW(struct check_runs, 1);
    *self = (struct check_runs){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .investigation = investigation,
        .options = {investigation->options->signals, .take_results = take_results,
                    .context = self}};
    self->checks = check_stage_new(&investigation->rules, &self->options, NULL);
    *converter = check_stage_converter(self->checks);
    return &self->sink;
}
