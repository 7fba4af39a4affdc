#include "detect/check/check_result.h"

enum { LISTED_DEVICES = 16 };

/* An all-clear waits for the conditions that take up to this long, and not for the slow trends. */
static const double longest_awaited = 120;
/* What is left of a wait after its shortcut. */
static const double shortest_wait = 1;

/* A raised alarm, with its condition and device. */
struct raised {
    const struct condition *condition;
    struct alarm *alarm; /* NULL for none */
    size_t device;
    struct assessment assessment;
};

/* What a step has shown of all the conditions of a check. */
struct survey {
    struct raised gravest;
    double since; /* of the earliest alarm of harm */
    bool is_known, is_pending, is_active;
    bool knows_drain, may_drain;
    double awaited, quickest; /* seconds that its conditions need */
};

static struct alarm *alarm_of(const struct check_step *step, const struct condition *condition,
                              size_t device)
{
    return step->alarms +
           device_slot(step->alarm_slots, (size_t)(condition - step->rules->conditions), device);
}

static size_t devices_of(const struct check_step *step, const struct condition *condition)
{
    return step->values->plan->devices[condition->kind];
}

static const char *device_name(const struct check_step *step, enum device_kind kind, size_t device)
{
    return kind == OF_NODE || !*step->devices[kind].names.items[device]
               ? NULL
               : step->devices[kind].names.items[device];
}

static bool counts_device(const struct condition *condition, const char *name)
{
    bool counts = !condition->devices;
    for (const char *at = condition->devices; name && !counts && *at; at += strspn(at, " \t")) {
        char *pattern = mem_text(at, strcspn(at, " \t"));
        counts = glob_matches(pattern, name);
        at += strlen(pattern);
        free(pattern);
    }
    return counts;
}

static struct summary_step summary_step_of(const struct check_step *step,
                                           const struct condition *condition, size_t device)
{
    static const struct sentence none;
    return (struct summary_step){.sentence = condition->sentence == NOT_FOUND
                                                 ? &none
                                                 : &step->rules->sentences[condition->sentence],
                                 .values = step->values,
                                 .device = device,
                                 .middle = step->start + step->length / 2,
                                 .length = step->length};
}

/* Returns the summary of the alarm's rate(), and gives what that is of; or returns NULL. */
static struct summary *rate_of(const struct check_step *step, const struct condition *condition,
                               const struct alarm *alarm, uint32_t *operand)
{
    const struct sentence *sentence = summary_step_of(step, condition, 0).sentence;
    size_t place = summaries_find_rate(sentence, &step->rules->program);
    if (place == NOT_FOUND || !alarm->summaries)
        return NULL;
    *operand = step->rules->program.operations[sentence->deferred[place]].left;
    return &alarm->summaries[place];
}

/* A rise becomes harmful as the room shrinks. It began when a lesser alarm first saw its like. */
static void continue_rise(const struct check_step *step, const struct check *check,
                          const struct raised *own)
{
    uint32_t operand, other_operand;
    struct summary *rate = rate_of(step, own->condition, own->alarm, &operand);
    double own_rate = rate ? summary_rate(rate) : NAN;
    for (size_t i = check->first; rate && i < check->first + check->count; i++) {
        const struct condition *condition = &step->rules->conditions[i];
        if (condition->kind != own->condition->kind)
            continue;
        const struct alarm *other = alarm_of(step, condition, own->device);
        const struct summary *earlier = rate_of(step, condition, other, &other_operand);
        if (earlier && other_operand == operand && other->is_raised &&
            other->since < own->alarm->since && summary_rate(earlier) > own_rate / 2 &&
            summary_rate(earlier) < own_rate * 2) {
            own->alarm->since = other->since;
            rate->first = earlier->first;
        }
    }
}

static double least_lead_of(const struct check_step *step, const struct raised *raised)
{
    return fmax(*evaluator_value(step->values, raised->condition->least_lead, raised->device), 0);
}

/* Returns the process that the alarm blames, or NULL. A newcomer is blamed only if the fault began
 * with it, and otherwise whoever takes the most CPU time. */
static const struct culprit *find_process(const struct check_result *result,
                                          const struct check_step *step,
                                          const struct raised *raised, bool *is_newcomer)
{
    enum leader_kind kind = raised->condition->leader;
    *is_newcomer = false;
    if (raised->condition->blame == BLAME_HOLDER)
        return holder_of(step->holders, device_name(step, raised->condition->kind, raised->device));
    if (raised->condition->least_lead == NO_OPERATION || !step->culprits)
        return NULL;
    double least = least_lead_of(step, raised);
    if (kind != LEADER_NEWCOMER)
        return culprits_leader(step->culprits, kind, least);
    double since = result->assessment.severity ? fmin(result->since, raised->alarm->since)
                                               : raised->alarm->since;
    const struct culprit *newcomer =
        result->has_newcomer ? &result->process
                             : culprits_newcomer(step->culprits, least, since, step->length);
    *is_newcomer = newcomer != NULL;
    return newcomer ? newcomer : culprits_leader(step->culprits, LEADER_CPU, least);
}

static bool is_silenced(const struct check_result *result, const struct check *check,
                        const struct check_step *step, const struct raised *raised)
{
    const struct culprit *process = find_process(result, step, raised, &(bool){false});
    process = process || !result->assessment.severity ? process : &result->process;
    struct silence_subject subject = {
        .check = check->name,
        .texts = {[SILENCE_NODE] = step->node,
                  [SILENCE_PROGRAM] = process ? process->name : NULL,
                  [SILENCE_USER] = process ? process->user : NULL,
                  [SILENCE_DEVICE] = device_name(step, raised->condition->kind, raised->device)},
        .time = step->start};
    return rules_silence(step->rules, &subject);
}

static bool is_graver(const struct raised *a, const struct raised *b)
{
    int order = b->alarm ? compare_assessments(a->assessment, b->assessment) : 1;
    return order ? order > 0 : a->alarm->holds && !b->alarm->holds;
}

static bool holds_for(const struct check_step *step, uint32_t operation, size_t device)
{
    return operation != NO_OPERATION && fabs(*evaluator_value(step->values, operation, device)) > 0;
}

static double wait_of(const struct check_step *step, const struct condition *condition,
                      size_t device)
{
    bool is_cut =
        step->takes_shortcuts && condition->has_shortcut &&
        (condition->shortcut == NO_OPERATION || holds_for(step, condition->shortcut, device));
    return is_cut ? fmin(condition->wait, shortest_wait) : condition->wait;
}

/* What would keep a drain's alarm raised also keeps the node drained. */
static void survey_drain(const struct check_step *step, const struct condition *condition,
                         struct survey *survey)
{
    for (size_t device = 0; device < devices_of(step, condition); device++) {
        const struct alarm *alarm = alarm_of(step, condition, device);
        survey->knows_drain |= !isnan(*evaluator_value(step->values, condition->raises, device));
        survey->may_drain |=
            !alarm->is_silenced &&
            (alarm_is_active(alarm) ||
             (holds_for(step, condition->sustains, device) &&
              counts_device(condition, device_name(step, condition->kind, device))));
    }
}

static void advance_alarm(const struct check_result *result, const struct check *check,
                          const struct check_step *step, struct raised own, bool raises,
                          struct survey *survey)
{
    const struct condition *condition = own.condition;
    struct alarm *alarm = own.alarm;
    bool was_active = alarm_is_active(alarm), was_raised = alarm->is_raised;
    alarm_advance(alarm, condition,
                  &(struct alarm_step){step->start, step->length, step->samples, raises,
                                       holds_for(step, condition->sustains, own.device),
                                       wait_of(step, condition, own.device),
                                       step->takes_shortcuts && condition->has_shortcut
                                           ? fmin(condition->clear, shortest_wait)
                                           : condition->clear});
    if (!alarm_is_active(alarm))
        return;
    survey->is_active = true;
    struct summary_step summary_step = summary_step_of(step, condition, own.device);
    if (!was_active)
        alarm->summaries = summaries_start(&summary_step, condition->trend_span);
    summaries_advance(alarm->summaries, &summary_step);
    survey->is_pending |= !alarm->is_raised && is_fault(own.assessment);
    if (!alarm->is_raised)
        return;
    if (!was_raised)
        continue_rise(step, check, &own);
    if (alarm->holds && step->rules->silence_count > 0)
        alarm->is_silenced = is_silenced(result, check, step, &own);
    own.assessment = alarm->is_silenced ? lowered_to_info(own.assessment) : own.assessment;
    survey->since = is_fault(own.assessment) ? fmin(survey->since, alarm->since) : survey->since;
    survey->gravest = is_graver(&own, &survey->gravest) ? own : survey->gravest;
}

static void advance_condition(const struct check_result *result, const struct check *check,
                              const struct check_step *step, const struct condition *condition,
                              struct survey *survey)
{
    bool is_known = false;
    for (size_t device = 0; device < devices_of(step, condition); device++) {
        double value = *evaluator_value(step->values, condition->raises, device);
        struct alarm *alarm = alarm_of(step, condition, device);
        is_known |= !isnan(value);
        if (alarm_is_active(alarm) ||
            (fabs(value) > 0 &&
             counts_device(condition, device_name(step, condition->kind, device))))
            advance_alarm(result, check, step,
                          (struct raised){condition, alarm, device, condition->assessment},
                          fabs(value) > 0, survey);
    }
    survey->is_known |= is_known;
    if (condition->assessment.action == ACTION_DRAIN)
        survey_drain(step, condition, survey);
    if (!is_known || result->coverage == COVERAGE_FULL)
        return;
    /* A trend needs a step at each end, and its buckets may be cut a little longer. */
    double trend = trend_seconds(condition, step->length);
    double wait =
        step->takes_shortcuts && condition->has_shortcut ? shortest_wait : condition->wait;
    double needed = (trend > 0 ? 1.2 * trend + step->length : 0) + wait;
    survey->quickest = fmin(survey->quickest, needed);
    if (condition->trend_span + condition->wait <= longest_awaited)
        survey->awaited = fmax(survey->awaited, needed);
}

/* Adds the other devices that have the same alarm. */
static void add_like_devices(struct check_result *result, const struct check_step *step,
                             const struct raised *own)
{
    const struct condition *condition = own->condition;
    size_t count = 0;
    for (size_t device = 0; device < devices_of(step, condition); device++) {
        const struct alarm *alarm = alarm_of(step, condition, device);
        const char *name = device_name(step, condition->kind, device);
        if (device == own->device || !name || !alarm->is_raised ||
            alarm->is_silenced != own->alarm->is_silenced || ++count > LISTED_DEVICES)
            continue;
        buf_add_format(&result->evidence, "%s%s", count > 1 ? ", " : "; the same fault on ", name);
        buf_add_format(&result->culprit, ", %s", name);
    }
    if (count > LISTED_DEVICES)
        buf_add_format(&result->evidence, " and %zu more", count - LISTED_DEVICES);
}

/* A process that has stopped leading, as it has filled the disk, is still the cause. */
static void blame(struct check_result *result, const struct check_step *step,
                  const struct raised *raised, bool goes_on)
{
    const struct condition *condition = raised->condition;
    const char *device = device_name(step, condition->kind, raised->device);
    const struct culprit *process = find_process(result, step, raised, &result->has_newcomer);
    bool keeps = goes_on && device && device == result->device;
    if (process || !keeps)
        culprit_copy(&result->process, process);
    result->device = device;
    result->culprit.length = 0;
    culprit_describe(&result->process, &result->culprit);
    if (condition->blame == BLAME_JOB && step->job)
        buf_add_format(&result->culprit, JOB_PREFIX "%s", step->job);
    const char *owner = result->process.pid ? result->process.owner : result->process.name;
    check_result_set_job(result, job_of_owner(condition->kind == OF_JOB ? device : owner));
}

static void write_evidence(struct check_result *result, const struct check *check,
                           const struct check_step *step, const struct raised *raised)
{
    const struct condition *condition = raised->condition;
    struct summary_step summary_step = summary_step_of(step, condition, raised->device);
    summaries_evaluate(raised->alarm->summaries, &summary_step);
    struct sentence_subject subject = {.values = step->values,
                                       .device = raised->device,
                                       .device_name = result->device,
                                       .process = buf_text(&result->culprit),
                                       .elapsed =
                                           step->start + step->length - raised->alarm->since};
    result->evidence.length = 0;
    if (condition->sentence == NOT_FOUND)
        buf_add_format(&result->evidence, "A condition of this check holds: %s", check->name);
    else
        sentence_write(summary_step.sentence, &subject, &result->evidence);
    if (result->device) {
        if (!same_text(result->device, result->process.owner))
            buf_add_format(&result->culprit, "%s%s", result->culprit.length ? ", on " : "",
                           result->device);
        add_like_devices(result, step, raised);
    }
    buf_add_text(&result->evidence, raised->alarm->is_silenced ? " (silenced)" : "");
    /* A copy of the result must find these ended already. */
    buf_text(&result->evidence);
    buf_text(&result->culprit);
}

/* Returns whether the alarm's sentence would be true now. One of a rise is only at a new high. */
static bool follow_rise(struct check_result *result, const struct check_step *step,
                        const struct raised *raised)
{
    uint32_t operand;
    const struct summary *rate = rate_of(step, raised->condition, raised->alarm, &operand);
    if (!rate || !raised->alarm->holds)
        return raised->alarm->holds;
    result->rise =
        (struct rise){true, operand, raised->device, (rate->first.value + rate->high.value) / 2};
    return rate->high.time > step->start;
}

static void take_alarm(struct check_result *result, const struct check *check,
                       const struct check_step *step, const struct survey *survey)
{
    const struct raised *raised = &survey->gravest;
    bool goes_on = result->assessment.severity != SEVERITY_UNSTATED;
    /* A slow trend that is found later must not move the start of a fault that is known. */
    if (!is_fault(raised->assessment))
        result->since = raised->alarm->since;
    else if (!is_fault(result->assessment))
        result->since = survey->since;
    result->is_fresh = follow_rise(result, step, raised) || !goes_on ||
                       (raised->alarm->holds && raised->condition != result->condition);
    /* While an alarm waits to clear, its evidence stays what it last was. */
    if (result->is_fresh) {
        blame(result, step, raised, goes_on);
        write_evidence(result, check, step, raised);
        result->condition = raised->condition;
        result->advice = raised->condition->advice;
    }
    result->assessment = raised->assessment;
}

void check_result_advance(struct check_result *result, const struct check *check,
                          const struct condition *const *conditions, size_t count,
                          const struct check_step *step)
{
    struct survey survey = {.since = INFINITY, .quickest = NAN, .awaited = NAN};
    for (size_t i = 0; i < count; i++)
        advance_condition(result, check, step, conditions[i], &survey);
    struct rise *rise = &result->rise;
    if (rise->is_kept) {
        /* A job that has no value any more has ended. */
        double level = *evaluator_value(step->values, rise->operand, rise->device);
        rise->is_kept = isnan(level) ? step->rules->program.operations[rise->operand].kind != OF_JOB
                                     : !(level < rise->halfway);
    }
    result->is_pending = survey.is_pending;
    result->rules_out_drain = survey.knows_drain && !survey.may_drain;
    if (survey.gravest.alarm) {
        take_alarm(result, check, step, &survey);
    } else {
        result->assessment = (struct assessment){0};
        result->has_newcomer = false;
    }
    result->watched += survey.is_known ? step->length : 0;
    double needed = isnan(survey.awaited) ? survey.quickest : survey.awaited;
    bool is_judged = result->coverage == COVERAGE_FULL || is_fault(result->assessment) ||
                     (!(result->watched < needed) && !survey.is_pending);
    result->coverage = !survey.is_known && !is_fault(result->assessment) ? COVERAGE_NONE
                       : is_judged                                       ? COVERAGE_FULL
                                                                         : COVERAGE_EARLY;
    result->is_at_rest = !survey.is_active && !survey.may_drain && !rise->is_kept &&
                         result->coverage != COVERAGE_EARLY;
}

void check_result_set_job(struct check_result *result, const char *job)
{
    size_t length = job && strlen(job) < sizeof result->job ? strlen(job) : 0;
    *(char *)mempcpy(result->job, text_or(job, ""), length) = '\0';
}

void check_result_reset(struct check_result *result)
{
    culprit_copy(&result->process, NULL);
    *result = (struct check_result){.evidence = result->evidence, .culprit = result->culprit};
}

void check_result_free(struct check_result *result)
{
    culprit_copy(&result->process, NULL);
    buf_free(&result->evidence);
    buf_free(&result->culprit);
}
