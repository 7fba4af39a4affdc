#include "detect/check/checker.h"

#include "base/running_mean.h"
#include "frame/binding.h"

/* One device's value of one of the rules' inputs. */
struct checker_input {
    enum device_kind kind;
    size_t sum; /* its place among the node's sums of that kind */
    bool takes_latest;
    const double *signal;
    size_t slot; /* of a column, if it is no signal */
    enum column_type type;
};

static enum device_kind kind_of(const struct checker *checker, const struct rule_input *input)
{
    return checker->rules->program.operations[input->operation].kind;
}

/* A rule may leave out the ::SOURCE that a join adds. */
static const struct column *find_column(const struct schema *schema, const char *name)
{
    const struct column *found = schema_find(schema, name);
    for (size_t i = 0; i < schema->count && !found; i++) {
        char *bare = name_without_source(schema->columns[i].name);
        found = same_text(bare, name) ? &schema->columns[i] : NULL;
        free(bare);
    }
    return found;
}

static int refuse_text(const struct rules *rules, const struct schema *schema, struct error *err)
{
    for (size_t i = 0; i < rules->input_count; i++) {
        const char *name = rules->inputs[i].column;
        const struct column *column = name ? find_column(schema, name) : NULL;
        if (column && column_is_field(column))
            return fail(err,
                        "the rules use the column '%.60s', which holds text or is a key; a "
                        "check can only compare numbers",
                        name);
    }
    return 0;
}

static bool is_expected(const struct rules *rules, enum expected kind)
{
    for (size_t i = 0; i < rules->expectation_count; i++)
        if (rules->expectations[i].kind == kind)
            return true;
    return false;
}

/* Returns whether the stream has the input. */
static bool bind_input(struct checker *checker, size_t number, const struct schema *schema)
{
    const struct rule_input *input = &checker->rules->inputs[number];
    if (input->expected)
        return is_expected(checker->rules, input->expected);
    const struct column *column = input->column ? find_column(schema, input->column) : NULL;
    if (input->column ? !column : !converter_can_give(checker->converter, input->quantity))
        return false;
    enum device_kind kind = kind_of(checker, input);
    size_t devices = column ? 1 : converter_devices(checker->converter, input->quantity);
    RESIZE(checker->inputs, checker->input_count + devices + 1);
    for (size_t device = 0; device < devices; device++) {
        struct checker_input *bound = &checker->inputs[checker->input_count++];
        *bound = (struct checker_input){
            .kind = kind, .sum = device * checker->sums_of[kind] + checker->sum_slots[number]};
        if (column) {
            bound->slot = column->slot;
            bound->type = column->type;
        } else {
            bound->signal = converter_value(checker->converter, input->quantity, device);
            bound->takes_latest = quantities[input->quantity].is_code;
        }
    }
    return true;
}

static void want(bool *is_wanted, uint32_t operation)
{
    if (operation != NO_OPERATION)
        is_wanted[operation] = true;
}

/* Most logs have the signals of a few checks, and the rest of the rules then costs nothing. */
static void prune_rules(struct checker *checker)
{
    const struct rules *rules = checker->rules;
    bool *is_wanted = NEW(bool, rules->program.count);
    RESIZE(checker->knowable, rules->condition_count + 1);
    RESIZE(checker->first_knowable, rules->names.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < rules->names.count; i++) {
        checker->first_knowable[i] = count;
        for (size_t k = 0; k < rules->checks[i].count; k++)
            if (evaluator_can_know(&checker->evaluator,
                                   rules->conditions[rules->checks[i].first + k].raises))
                checker->knowable[count++] = &rules->conditions[rules->checks[i].first + k];
    }
    checker->first_knowable[rules->names.count] = count;
    for (size_t i = 0; i < count; i++) {
        const struct condition *condition = checker->knowable[i];
        want(is_wanted, condition->raises);
        want(is_wanted, condition->sustains);
        want(is_wanted, condition->has_shortcut ? condition->shortcut : NO_OPERATION);
        want(is_wanted, condition->least_lead);
        if (condition->sentence != NOT_FOUND)
            sentence_mark_operations(&rules->sentences[condition->sentence], is_wanted);
    }
    evaluator_prune(&checker->evaluator, is_wanted);
    free(is_wanted);
}

int checker_bind(struct checker *checker, const struct schema *schema, struct error *err)
{
    const struct rules *rules = checker->rules;
    if (refuse_text(rules, schema, err) < 0)
        return -1;
    if (!checker->is_given) {
        checker->evaluator.program = &rules->program;
        checker->is_given = NEW(bool, rules->program.count);
        checker->sum_slots = NEW(size_t, rules->input_count);
        for (size_t i = 0; i < rules->input_count; i++)
            checker->sum_slots[i] = checker->sums_of[kind_of(checker, &rules->inputs[i])]++;
    }
    checker->input_count = 0;
    /* An input stays given, as a node's open step may hold values from before this header. */
    for (size_t i = 0; i < rules->input_count; i++)
        checker->is_given[rules->inputs[i].operation] |= bind_input(checker, i, schema);
    size_t devices[DEVICE_KINDS];
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++)
        devices[kind] = checker->converter->devices[kind].names.count;
    evaluator_prepare(&checker->evaluator, devices, checker->is_given);
    prune_rules(checker);
    leader_columns_bind(&checker->leaders, schema);
    holder_columns_bind(&checker->holders, schema);
    return 0;
}

void checker_free(struct checker *checker)
{
    evaluator_free(&checker->evaluator);
    holder_columns_free(&checker->holders);
    free(checker->is_given);
    free(checker->inputs);
    free(checker->knowable);
    free(checker->first_knowable);
    free(checker->sum_slots);
}

static void zero_device(struct per_device *array, size_t device, size_t bytes)
{
    if (device < array->devices)
        memset((char *)array->items + device * bytes, 0, bytes);
}

/* A new device may have the number of one that has gone. */
static void forget_device(const struct checker *checker, struct checked_node *node, size_t kind,
                          size_t device)
{
    size_t conditions = checker->rules->conditions_of[kind];
    for (size_t i = 0; device < node->alarms[kind].devices && i < conditions; i++)
        alarm_reset((struct alarm *)node->alarms[kind].items + device * conditions + i);
    zero_device(&node->sums[kind], device, checker->sums_of[kind] * sizeof(struct running_mean));
    zero_device(&node->histories.of[kind], device,
                checker->rules->program.history_count[kind] * sizeof(struct history));
}

static void make_room(const struct checker *checker, struct checked_node *node)
{
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++) {
        size_t devices = checker->evaluator.values[kind].devices;
        if (per_device_grow(&node->sums[kind], devices,
                            checker->sums_of[kind] * sizeof(struct running_mean)))
            per_device_grow(&node->alarms[kind], devices,
                            checker->rules->conditions_of[kind] * sizeof(struct alarm));
        const struct slot_table *table = &checker->converter->devices[kind];
        for (size_t i = 0; node->header != checker->converter->headers && i < table->names.count;
             i++)
            if (table->slots[i].born > node->header)
                forget_device(checker, node, kind, i);
    }
    node->header = checker->converter->headers;
}

void checker_add(const struct checker *checker, struct checked_node *node, const struct row *row,
                 double time, double spacing)
{
    make_room(checker, node);
    for (size_t i = 0; i < checker->input_count; i++) {
        const struct checker_input *input = &checker->inputs[i];
        double value =
            input->signal ? *input->signal : cell_number(row->cells[input->slot], input->type);
        struct running_mean *sum =
            (struct running_mean *)node->sums[input->kind].items + input->sum;
        if (input->takes_latest && isfinite(value))
            *sum = (struct running_mean){0};
        running_mean_add(sum, value);
    }
    node->samples++;
    if (!checker->leaders.are_present)
        return;
    holders_take(&node->holders, &checker->holders, row);
    if (!node->culprits)
        node->culprits = culprits_new();
    culprits_add(node->culprits, &checker->leaders, row, time, spacing);
}

/* Of several that are for one thing, the last counts. */
static void take_expectations(struct checker *checker, const struct rule_input *input,
                              const char *node)
{
    const struct rules *rules = checker->rules;
    const struct names *devices = &checker->converter->devices[kind_of(checker, input)].names;
    for (size_t i = 0; i < rules->expectation_count; i++) {
        const struct expectation *own = &rules->expectations[i];
        if (own->kind == input->expected && expectation_is_of(own, node))
            *evaluator_value(&checker->evaluator, input->operation,
                             own->device ? names_find(devices, own->device) : 0) = own->amount;
    }
}

static void take_means(struct checker *checker, struct checked_node *node, const char *name)
{
    for (size_t i = 0; i < checker->rules->input_count; i++) {
        const struct rule_input *input = &checker->rules->inputs[i];
        if (!checker->is_given[input->operation])
            continue;
        enum device_kind kind = kind_of(checker, input);
        for (size_t device = 0; device < node->sums[kind].devices; device++) {
            struct running_mean *sum = (struct running_mean *)node->sums[kind].items +
                                       device * checker->sums_of[kind] + checker->sum_slots[i];
            *evaluator_value(&checker->evaluator, input->operation, device) =
                running_mean_take(sum);
        }
        if (input->expected)
            take_expectations(checker, input, name);
    }
}

void checker_judge(struct checker *checker, struct checked_node *node, double start, double length,
                   const char *name, const char *job)
{
    const struct rules *rules = checker->rules;
    if (!node->results)
        node->results = NEW(struct check_result, rules->names.count);
    make_room(checker, node);
    take_means(checker, node, name);
    evaluator_run(&checker->evaluator, &node->histories, start, length);
    const struct check_step step = {.rules = rules,
                                    .values = &checker->evaluator,
                                    .devices = checker->converter->devices,
                                    .histories = &node->histories,
                                    .alarms = node->alarms,
                                    .culprits = node->culprits,
                                    .holders = &node->holders,
                                    .node = name,
                                    .job = job,
                                    .start = start,
                                    .length = length,
                                    .samples = node->samples,
                                    .takes_shortcuts = checker->takes_shortcuts};
    bool any_is_known = false;
    for (size_t i = 0; i < rules->names.count; i++)
        if (checker->first_knowable[i] < checker->first_knowable[i + 1])
            any_is_known |= check_result_advance(
                &node->results[i], &rules->checks[i],
                checker->knowable + checker->first_knowable[i],
                checker->first_knowable[i + 1] - checker->first_knowable[i], &step);
    node->samples = 0;
    /* An alarm may outlast its own signals while it clears, but not the node's. */
    if (!any_is_known)
        checked_node_interrupt(checker, node);
}

void checked_node_interrupt(const struct checker *checker, struct checked_node *node)
{
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++) {
        for (size_t i = 0; i < node->alarms[kind].devices * checker->rules->conditions_of[kind];
             i++)
            alarm_reset((struct alarm *)node->alarms[kind].items + i);
        free(node->alarms[kind].items);
        free(node->sums[kind].items);
        node->alarms[kind] = node->sums[kind] = (struct per_device){0};
    }
    for (size_t i = 0; node->results && i < checker->rules->names.count; i++)
        check_result_reset(&node->results[i]);
}

void checked_node_free(const struct checker *checker, struct checked_node *node)
{
    checked_node_interrupt(checker, node);
    for (size_t i = 0; node->results && i < checker->rules->names.count; i++)
        check_result_free(&node->results[i]);
    free(node->results);
    histories_free(&node->histories);
    culprits_free(node->culprits);
    holders_free(&node->holders);
    *node = (struct checked_node){0};
}
