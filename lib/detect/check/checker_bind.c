/* Finds what the rules can tell from the columns of a header. */
#include "detect/check/checker.h"

#include "frame/binding.h"

void expect_devices(struct converter *converter, const struct rules *rules)
{
    for (size_t i = 0; i < rules->expectation_count; i++) {
        const struct expectation *own = &rules->expectations[i];
        if (own->device)
            list_add(&converter->expected[expected_device_kind(own->kind)], own->device);
    }
}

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

/* An input stays given, as a node's open step may hold values from before this header. */
static void bind_input(struct checker *checker, size_t number, const struct schema *schema)
{
    const struct rule_input *input = &checker->rules->inputs[number];
    const struct column *column = input->column ? find_column(schema, input->column) : NULL;
    bool is_signal = !input->expected && !input->column &&
                     converter_can_give(checker->converter, input->quantity);
    checker->is_given[input->operation] |=
        input->expected ? is_expected(checker->rules, input->expected) : column || is_signal;
    if (!checker->is_given[input->operation])
        return;
    enum device_kind kind = kind_of(checker, input);
    size_t devices = checker->converter->plan.devices[kind];
    device_slots_take(&checker->sums, number, kind, devices);
    RESERVE(checker->inputs, checker->input_capacity, checker->input_count + devices + 1);
    for (uint32_t device = 0; device < devices; device++)
        checker->inputs[checker->input_count++] =
            (struct checker_input){.rule = input,
                                   .device = device,
                                   .sum = device_slot(&checker->sums, number, device),
                                   .source = column      ? FROM_COLUMN
                                             : is_signal ? FROM_SIGNAL
                                                         : FROM_NOWHERE,
                                   .takes_latest = is_signal && quantities[input->quantity].is_code,
                                   .slot = column ? column->slot : 0,
                                   .type = column ? column->type : TYPE_DOUBLE};
}

static void want(bool *is_wanted, uint32_t operation)
{
    if (operation != NO_OPERATION)
        is_wanted[operation] = true;
}

static void want_condition(struct checker *checker, size_t number, bool *is_wanted)
{
    const struct condition *condition = &checker->rules->conditions[number];
    device_slots_take(&checker->alarms, number, condition->kind,
                      checker->plan.devices[condition->kind]);
    want(is_wanted, condition->raises);
    want(is_wanted, condition->sustains);
    want(is_wanted, condition->has_shortcut ? condition->shortcut : NO_OPERATION);
    want(is_wanted, condition->least_lead);
    if (condition->sentence != NOT_FOUND)
        sentence_mark_operations(&checker->rules->sentences[condition->sentence], is_wanted);
}

/* Most logs have the signals of a few checks, and the rest of the rules then costs nothing. */
static void prune_rules(struct checker *checker)
{
    const struct rules *rules = checker->rules;
    bool *is_wanted = NEW(bool, rules->program.count);
    RESIZE(checker->knowable, rules->condition_count + 1);
    RESIZE(checker->checks, rules->names.count + 1);
    checker->check_count = 0;
    for (size_t i = 0, count = 0; i < rules->names.count; i++) {
        const struct check *check = &rules->checks[i];
        size_t first = count;
        for (size_t k = check->first; k < check->first + check->count; k++) {
            if (!plan_can_know(&checker->plan, rules->conditions[k].raises))
                continue;
            checker->knowable[count++] = &rules->conditions[k];
            want_condition(checker, k, is_wanted);
        }
        if (count > first)
            checker->checks[checker->check_count++] =
                (struct knowable_check){i, first, count - first};
    }
    plan_prune(&checker->plan, is_wanted);
    free(is_wanted);
}

int checker_bind(struct checker *checker, const struct schema *schema, struct error *err)
{
    const struct rules *rules = checker->rules;
    if (refuse_text(rules, schema, err) < 0)
        return -1;
    if (!checker->is_given)
        checker->is_given = NEW(bool, rules->program.count);
    checker->input_count = 0;
    for (size_t i = 0; i < rules->input_count; i++)
        bind_input(checker, i, schema);
    checker->plan.program = &rules->program;
    plan_make(&checker->plan, checker->converter->plan.devices, checker->is_given);
    prune_rules(checker);
    leader_columns_bind(&checker->leaders, schema);
    holder_columns_bind(&checker->holders, schema);
    return 0;
}

void checker_free(struct checker *checker)
{
    plan_free(&checker->plan);
    holder_columns_free(&checker->holders);
    device_slots_free(&checker->sums);
    device_slots_free(&checker->alarms);
    free(checker->is_given);
    free(checker->inputs);
    free(checker->knowable);
    free(checker->checks);
}
