#include "detect/check/checker.h"

#include "base/running_mean.h"

/* The lanes in which any of a check's conditions is known, any that drains is, and any calls for a
 * closer look. */
struct check_truths {
    uint64_t known, knows_drain, holding;
};

static struct checked_node *node_of(const struct checker *checker, const struct step_event *event)
{
    return event_state(event, checker->offset);
}

static bool is_judged(const struct step_event *event)
{
    return event->closes && event->samples > 0;
}

static void forget_state(void *state, size_t bytes)
{
    memset(state, 0, bytes);
}

static void forget_alarm(void *alarm, size_t bytes)
{
    (void)bytes;
    alarm_reset(alarm);
}

/* A new device may have the number of one that has gone. */
static void forget_device(const struct checker *checker, struct checked_node *node,
                          enum device_kind kind, size_t device)
{
    device_slots_forget(&checker->alarms, kind, device, &node->alarms, sizeof(struct alarm),
                        forget_alarm);
    device_slots_forget(&checker->sums, kind, device, &node->sums, sizeof(struct running_mean),
                        forget_state);
    device_slots_forget(&checker->plan.histories, kind, device, &node->histories,
                        sizeof(struct history), forget_state);
}

static void follow_header(const struct checker *checker, struct checked_node *node)
{
    for (enum device_kind kind = 0; node->header > 0 && kind < DEVICE_KINDS; kind++) {
        const struct slot_table *table = &checker->converter->devices[kind];
        for (size_t i = 0; i < table->names.count; i++)
            if (table->slots[i].born > node->header)
                forget_device(checker, node, kind, i);
    }
    slot_states_grow(&node->sums, &checker->sums, sizeof(struct running_mean));
    slot_states_grow(&node->alarms, &checker->alarms, sizeof(struct alarm));
    slot_states_grow(&node->histories, &checker->plan.histories, sizeof(struct history));
    node->header = checker->converter->headers;
}

/* Returns the input's value in each event that has a sample, or NULL. */
static const double *samples_of(const struct checker_input *input, const struct signals *signals,
                                const struct step_block *block, double room[MOST_LANES])
{
    if (input->source != FROM_COLUMN)
        return input->source == FROM_SIGNAL
                   ? signal_lanes(signals, input->rule->quantity, input->device)
                   : NULL;
    for (size_t i = 0; i < block->count; i++) {
        const struct row *row = block->events[i]->row;
        room[i] = row ? cell_number(row->cells[input->slot], input->type) : NAN;
    }
    return room;
}

/* The mean of a step of one sample is that sample. */
static void copy_samples(const double *samples, double *means, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        means[i] = fabs(samples[i]) < INFINITY ? samples[i] + 0 : NAN;
}

/* Adjacent events of one node that lie in one step. */
struct sample_run {
    struct running_mean *sums;
    size_t first, end; /* those with a sample */
    bool is_judged;
};

static void take_means(const struct checker_input *input, const double *samples,
                       const struct sample_run *runs, size_t count, double *means)
{
    for (const struct sample_run *run = runs; run < runs + count; run++) {
        struct running_mean sum = run->sums[input->sum];
        for (size_t i = run->first; samples && i < run->end; i++) {
            if (input->takes_latest && isfinite(samples[i]))
                sum = (struct running_mean){0};
            running_mean_add(&sum, samples[i]);
        }
        if (run->is_judged)
            *means++ = running_mean_take(&sum);
        run->sums[input->sum] = sum;
    }
}

/* Of several that are for one thing, the last counts. */
static double expected_amount(const struct checker *checker, const struct checker_input *input,
                              const char *node)
{
    const struct rules *rules = checker->rules;
    enum device_kind kind = rules->program.operations[input->rule->operation].kind;
    for (size_t i = rules->expectation_count; i-- > 0;) {
        const struct expectation *own = &rules->expectations[i];
        if (own->kind == input->rule->expected &&
            (own->device ? names_find(&checker->converter->devices[kind].names, own->device) : 0) ==
                input->device &&
            expectation_is_of(own, node))
            return own->amount;
    }
    return NAN;
}

static void set_inputs(const struct checker *checker, const struct evaluator *evaluator,
                       const struct signals *signals, const struct step_block *block,
                       size_t node_key)
{
    struct sample_run runs[MOST_LANES];
    size_t count = 0;
    bool are_steps = true;
    for (size_t i = 0; i < block->count; i++) {
        const struct step_event *event = block->events[i];
        struct running_mean *sums = node_of(checker, event)->sums.items;
        if (count == 0 || runs[count - 1].sums != sums || block->events[i - 1]->closes)
            runs[count++] = (struct sample_run){sums, i, i, false};
        runs[count - 1].end += event->row != NULL;
        runs[count - 1].is_judged = is_judged(event);
        are_steps &= event->row && event->closes && event->samples == 1;
    }
    const struct checker_input *input = checker->inputs;
    for (size_t left = checker->input_count; left > 0; left--, input++) {
        double room[MOST_LANES],
            *means = evaluator_lanes(evaluator, input->rule->operation, input->device);
        const double *samples = samples_of(input, signals, block, room);
        if (input->rule->expected) {
            for (size_t i = 0; i < block->count; i++)
                if (is_judged(block->events[i]))
                    *means++ =
                        expected_amount(checker, input, event_key(block->events[i], node_key));
        } else if (are_steps && samples) {
            copy_samples(samples, means, block->count);
        } else {
            take_means(input, samples, runs, count, means);
        }
    }
}

static void find_check_truths(const struct checker *checker, struct check_lanes *lanes)
{
    if (!lanes->truths)
        lanes->truths = NEW(struct check_truths, checker->rules->names.count);
    lanes->stirred = 0;
    for (size_t i = 0; i < checker->check_count; i++) {
        struct check_truths all = {0};
        for (size_t k = 0; k < checker->checks[i].count; k++) {
            const struct condition *condition = checker->knowable[checker->checks[i].first + k];
            struct lane_truths own = evaluator_truths(&lanes->evaluator, condition->raises);
            bool drains = condition->assessment.action == ACTION_DRAIN;
            all.known |= own.known;
            all.knows_drain |= drains ? own.known : 0;
            all.holding |= own.holding;
            if (drains && condition->sustains != NO_OPERATION)
                all.holding |= evaluator_truths(&lanes->evaluator, condition->sustains).holding;
        }
        lanes->truths[i] = all;
        lanes->stirred |=
            all.holding | (all.known ^ all.known << 1) | (all.knows_drain ^ all.knows_drain << 1);
    }
}

void checker_compute(const struct checker *checker, struct check_lanes *lanes,
                     const struct signals *signals, const struct step_block *block, size_t node_key)
{
    if (block->events[0]->restarts)
        checked_node_free(checker, node_of(checker, block->events[0]));
    struct history_step steps[MOST_LANES];
    size_t count = 0;
    for (size_t i = 0; i < block->count; i++) {
        const struct step_event *event = block->events[i];
        struct checked_node *node = node_of(checker, event);
        if (node->header != checker->converter->headers)
            follow_header(checker, node);
        if (is_judged(event))
            steps[count++] = history_step_at(node->histories.items, event->span.start, event->step);
    }
    evaluator_start(&lanes->evaluator, &checker->plan, count);
    set_inputs(checker, &lanes->evaluator, signals, block, node_key);
    lanes->next = 0;
    lanes->at_rest = NULL;
    if (count == 0)
        return;
    evaluator_run(&lanes->evaluator, steps);
    find_check_truths(checker, lanes);
}

/* Ends the node's alarms, as its data has stopped. */
static void interrupt(const struct checker *checker, struct checked_node *node)
{
    for (size_t i = 0; i < node->alarms.count; i++)
        alarm_reset((struct alarm *)node->alarms.items + i);
    for (size_t i = 0; node->results && i < checker->rules->names.count; i++)
        check_result_reset(&node->results[i]);
}

static bool stays_at_rest(const struct check_result *result, const struct check_truths *truths,
                          size_t lane)
{
    return result->is_at_rest && !(truths->holding >> lane & 1) &&
           (truths->known >> lane & 1) == (result->coverage == COVERAGE_FULL) &&
           (truths->knows_drain >> lane & 1) == result->rules_out_drain;
}

static void judge(const struct checker *checker, struct check_lanes *lanes,
                  const struct step_event *event, const char *name, const char *job)
{
    const struct rules *rules = checker->rules;
    struct checked_node *node = node_of(checker, event);
    if (!node->results)
        node->results = NEW(struct check_result, rules->names.count);
    const struct check_step step = {.rules = rules,
                                    .values = &lanes->evaluator,
                                    .devices = checker->converter->devices,
                                    .alarm_slots = &checker->alarms,
                                    .alarms = node->alarms.items,
                                    .culprits = node->culprits,
                                    .holders = &node->holders,
                                    .node = name,
                                    .job = job,
                                    .start = event->span.start,
                                    .length = event->step,
                                    .samples = event->samples,
                                    .takes_shortcuts = checker->takes_shortcuts};
    size_t lane = lanes->evaluator.lane;
    bool any_is_known = false, are_at_rest = true;
    for (size_t i = 0; i < checker->check_count; i++) {
        const struct knowable_check *check = &checker->checks[i];
        struct check_result *result = &node->results[check->number];
        if (!stays_at_rest(result, &lanes->truths[i], lane))
            check_result_advance(result, &rules->checks[check->number],
                                 checker->knowable + check->first, check->count, &step);
        any_is_known |= lanes->truths[i].known >> lane & 1;
        are_at_rest &= result->is_at_rest;
    }
    /* An alarm may outlast its own signals while it clears, but not the node's. */
    if (!any_is_known)
        interrupt(checker, node);
    node->no_data_since = any_is_known ? NAN : fmin(node->no_data_since, event->span.start);
    lanes->at_rest = any_is_known && are_at_rest ? node : NULL;
}

/* A step with no sample keeps the verdict of the one before, until the samples are overdue. */
enum check_news checker_take(const struct checker *checker, struct check_lanes *lanes,
                             const struct step_event *event, const char *name, const char *job)
{
    struct checked_node *node = node_of(checker, event);
    if (event->row && checker->leaders.are_present) {
        holders_take(&node->holders, &checker->holders, event->row);
        node->culprits = node->culprits ? node->culprits : culprits_new();
        culprits_add(node->culprits, &checker->leaders, event->row, event->time, event->spacing);
    }
    if (!event->closes)
        return NO_VERDICT;
    if (is_judged(event)) {
        size_t lane = lanes->evaluator.lane = lanes->next++;
        if (lanes->at_rest == node && !(lanes->stirred >> lane & 1))
            return SAME_VERDICT;
        judge(checker, lanes, event, name, job);
    } else {
        lanes->at_rest = NULL;
    }
    if (event->has_just_stopped) {
        interrupt(checker, node);
        node->no_data_since = fmin(node->no_data_since, event_silent_since(event));
    }
    /* One sample of counters tells nothing yet, which is no lack of data. */
    if (event->lacks_rates && checker->converter->counter_count > 0 &&
        !isnan(node->no_data_since)) {
        node->no_data_since = NAN;
        return NO_VERDICT;
    }
    return NEW_VERDICT;
}

void check_lanes_free(struct check_lanes *lanes)
{
    evaluator_free(&lanes->evaluator);
    free(lanes->truths);
}

void checked_node_free(const struct checker *checker, struct checked_node *node)
{
    interrupt(checker, node);
    for (size_t i = 0; node->results && i < checker->rules->names.count; i++)
        check_result_free(&node->results[i]);
    free(node->results);
    free(node->sums.items);
    free(node->histories.items);
    free(node->alarms.items);
    culprits_free(node->culprits);
    holders_free(&node->holders);
    *node = (struct checked_node){.no_data_since = NAN};
}
