#include "forensics/detectors/check_runs.h"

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

static void part_free(struct part *part)
{
    free(part->evidence);
    free(part->culprit);
    free(part->program);
    free(part->device);
    free(part->job);
    free(part->user);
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
static void close_interval(struct check_runs *self, struct investigation *investigation,
                           size_t check, struct interval *interval)
{
    if (!interval->parts)
        return;
    const struct part *worst = interval->parts;
    for (const struct part *part = worst; part < interval->parts + interval->part_count; part++)
        worst = compare_parts(part, worst) > 0 ? part : worst;
    const struct condition *condition = worst->condition;
    struct run *run = self->runs[check];
    investigation_list_detection(
        investigation, &self->detections,
        (struct detection){.origin = BY_CHECK,
                           .assessment = worst->assessment,
                           .span = interval->span,
                           .verdict = investigation->rules.names.items[check],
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
        run->rise = interval->is_rise ? self->detections.count : 0;
    interval_free(interval);
}

static void close_run(struct check_runs *self, struct investigation *investigation, size_t check)
{
    struct run *run = self->runs[check];
    close_interval(self, investigation, check, &run->fault);
    close_interval(self, investigation, check, &run->info);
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
static void advance_run(struct check_runs *self, struct investigation *investigation, size_t check,
                        struct check_result *result, struct span step)
{
    struct run *run = self->runs[check];
    struct assessment assessment = result ? result->assessment : (struct assessment){0};
    bool steps_back = (run->fault.parts && step.start < run->fault.span.start) ||
                      (run->info.parts && step.start < run->info.span.start);
    if (!assessment.severity || steps_back)
        close_run(self, investigation, check);
    else if (!is_fault(assessment))
        close_interval(self, investigation, check, &run->fault);
    if (result && assessment.severity)
        extend_interval(is_fault(assessment) ? &run->fault : &run->info, result, step);
    run->rise = result && result->rise.is_kept && !run->fault.parts ? run->rise : 0;
    if (run->rise)
        self->detections.items[run->rise - 1].kept_until = step.end;
}

void check_runs_take(struct check_runs *self, struct investigation *investigation,
                     struct check_result *results, struct span step)
{
    size_t checks = investigation->rules.names.count;
    self->runs = self->runs ? self->runs : NEW(struct run *, checks);
    for (size_t i = 0; i < checks; i++) {
        if (!self->runs[i] && results && results[i].assessment.severity)
            self->runs[i] = NEW(struct run, 1);
        if (self->runs[i])
            advance_run(self, investigation, i, results ? &results[i] : NULL, step);
        if (!results || results[i].coverage == COVERAGE_NONE)
            continue;
        self->coverage = self->coverage ? self->coverage : NEW(enum coverage, checks);
        self->coverage[i] = max_size(self->coverage[i], results[i].coverage);
    }
}

void check_runs_finish(struct check_runs *self, struct investigation *investigation)
{
    for (size_t i = 0; self->runs && i < investigation->rules.names.count; i++)
        if (self->runs[i])
            close_run(self, investigation, i);
}

void check_runs_free(struct check_runs *self, size_t checks)
{
    for (size_t i = 0; self->runs && i < checks; i++) {
        if (self->runs[i]) {
            interval_free(&self->runs[i]->info);
            interval_free(&self->runs[i]->fault);
        }
        free(self->runs[i]);
    }
    free(self->runs);
    free(self->coverage);
    free(self->detections.items);
}
