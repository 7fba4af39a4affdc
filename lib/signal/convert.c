#include "signal/convert.h"

#include "frame/commands.h"
#include "frame/keys.h"
#include "signal/pattern.h"

void converter_init(struct converter *converter, struct machine_size size)
{
    *converter = (struct converter){.restarts = quantity_find("raw.restarts"),
                                    .has_job = quantity_find("raw.has_job"),
                                    .gpu_series = quantity_find("raw.gpu_series"),
                                    .boot_time = quantity_find("raw.boot_time"),
                                    .uptime = quantity_find("raw.uptime"),
                                    .restart_mark = quantity_find("raw.restart_mark"),
                                    .running = quantity_find("service.running")};
    formulas_compile(&converter->formulas, size);
    converter->plan.program = &converter->formulas.program;
}

void converter_free(struct converter *converter)
{
    plan_free(&converter->plan);
    formulas_free(&converter->formulas);
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++) {
        slot_table_free(&converter->devices[kind]);
        free(converter->expected[kind].items);
    }
    slot_table_free(&converter->input_keys);
    free(converter->inputs);
    free(converter->link_layers);
}

/* The instances of a GPU under MIG differ only in their labels, and only their memory adds up. */
static size_t series_of(struct names *all, const char *column, const struct quantity *quantity)
{
    bool may_repeat = quantity->kind == OF_GPU && !same_text(quantity->unit, "B");
    char *name = mem_text(column, may_repeat ? strcspn(column, "{") : strlen(column));
    size_t series = names_add(all, name);
    free(name);
    return series;
}

static void add_input(struct converter *converter, const struct column *column, size_t group,
                      size_t source, size_t series, const struct meaning *meaning, double now)
{
    const struct quantity *quantity = &quantities[meaning->quantity];
    /* A GPU that has gone is a fault, so it keeps its number. */
    char *key = mem_format("%zu %s", meaning->quantity, column->name);
    RESERVE(converter->inputs, converter->input_capacity, converter->input_count + 1);
    converter->inputs[converter->input_count] = (struct converter_input){
        .quantity = meaning->quantity,
        .device = quantity->kind == OF_NODE
                      ? 0
                      : slot_table_take(&converter->devices[quantity->kind], meaning->device,
                                        converter->headers, quantity->kind == OF_GPU ? NAN : now),
        .group = group,
        .source = source,
        .series = series,
        .order = converter->input_count,
        .slot = column->slot,
        .history = slot_table_take(&converter->input_keys, key, converter->headers, now),
        .column_type = column->type,
        .type = meaning->type,
        .combination = meaning->type == METRIC_TALLY ? COMBINE_SUM : quantity->combination,
        .is_of_gpu = quantity->kind == OF_GPU,
        .may_be_negative = same_text(quantity->unit, "°C"),
        .scale = meaning->scale};
    converter->input_count++;
    free(key);
}

/* Beside the devices' own columns, one that names no device is their total, or their worst. */
static void drop_totals(struct converter *converter)
{
    bool *has_devices = NEW(bool, quantity_count), *is_unnamed = NEW(bool, converter->input_count);
    for (size_t i = 0; i < converter->input_count; i++) {
        const struct converter_input *input = &converter->inputs[i];
        enum device_kind kind = quantities[input->quantity].kind;
        is_unnamed[i] = kind == OF_NODE || !*converter->devices[kind].names.items[input->device];
        has_devices[input->quantity] |= !is_unnamed[i];
    }
    size_t kept = 0;
    for (size_t i = 0; i < converter->input_count; i++)
        if (!is_unnamed[i] || !has_devices[converter->inputs[i].quantity])
            converter->inputs[kept++] = converter->inputs[i];
    converter->input_count = kept;
    free(has_devices);
    free(is_unnamed);
}

static int compare_inputs(const void *first, const void *second)
{
    const struct converter_input *a = first, *b = second;
    size_t left[] = {a->quantity, a->device, a->group, a->source, a->series, a->order};
    size_t right[] = {b->quantity, b->device, b->group, b->source, b->series, b->order};
    for (size_t i = 0; i < COUNT_OF(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static void find_inputs(struct converter *converter, const struct schema *schema, double now)
{
    struct names sources = {0}, series = {0};
    converter->input_count = 0;
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        if (!column_is_metric(c))
            continue;
        struct column_meaning found;
        metric_look_up(schema, c->name, &found);
        for (size_t i = 0; i < found.count; i++)
            add_input(converter, c, found.group, names_add(&sources, metric_source(c->name)),
                      series_of(&series, c->name, &quantities[found.meanings[i].quantity]),
                      &found.meanings[i], now);
    }
    names_free(&sources);
    names_free(&series);
    drop_totals(converter);
    if (converter->input_count)
        qsort(converter->inputs, converter->input_count, sizeof *converter->inputs, compare_inputs);
}

static void make_plan(struct converter *converter)
{
    const uint32_t *operations = converter->formulas.inputs;
    bool *is_given = NEW(bool, converter->formulas.program.count);
    size_t devices[DEVICE_KINDS];
    converter->counter_count = 0;
    for (size_t i = 0; i < converter->input_count; i++) {
        is_given[operations[converter->inputs[i].quantity]] = true;
        converter->counter_count += converter->inputs[i].type == METRIC_COUNTER;
    }
    is_given[operations[converter->restarts]] =
        converter->counter_count > 1 || is_given[operations[converter->boot_time]] ||
        is_given[operations[converter->uptime]] || is_given[operations[converter->restart_mark]];
    is_given[operations[converter->has_job]] = converter->job_slot != NOT_FOUND;
    is_given[operations[converter->running]] |= converter->commands_slot != NOT_FOUND;
    /* A GPU whose columns a later header lacks has stopped reporting. */
    is_given[operations[converter->gpu_series]] |=
        converter->plan.places && converter_can_give(converter, converter->gpu_series);
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++)
        devices[kind] = converter->devices[kind].names.count;
    plan_make(&converter->plan, devices, is_given);
    free(is_given);
}

void converter_bind(struct converter *converter, const struct schema *schema, double now)
{
    converter->job_slot = key_slots_of(schema).job;
    converter->headers++;
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++)
        for (size_t i = 0; i < converter->expected[kind].count; i++)
            slot_table_take(&converter->devices[kind], converter->expected[kind].items[i],
                            converter->headers, now);
    converter->commands_slot =
        converter->expected[OF_SERVICE].count ? commands_slot_of(schema) : NOT_FOUND;
    find_inputs(converter, schema, now);
    const struct names *links = &converter->devices[OF_LINK].names;
    RESIZE(converter->link_layers, links->count);
    for (size_t i = 0; i < links->count; i++) {
        if (converter->devices[OF_LINK].slots[i].born < converter->headers)
            continue;
        converter->link_layers[i] = link_layer_of(links->items[i]);
        converter->has_stacked_links |= converter->link_layers[i] > LINK_FABRIC_PORT;
    }
    make_plan(converter);
    for (size_t i = 0; i < converter->input_count; i++) {
        struct converter_input *input = &converter->inputs[i], *next = input + 1;
        input->target = plan_value(&converter->plan, converter->formulas.inputs[input->quantity],
                                   input->device);
        input->ends_target = i + 1 == converter->input_count || next->quantity != input->quantity ||
                             next->device != input->device;
        input->ends_run =
            input->ends_target || next->group != input->group || next->source != input->source;
        input->repeats =
            input->is_of_gpu && i > 0 && !input[-1].ends_run && input[-1].series == input->series;
        input->is_alone = input->ends_target && (i == 0 || input[-1].ends_target);
    }
}

const char *converter_missing_option(const struct converter *converter)
{
    static const struct {
        const char *size, *users[2];
    } needs[] = {{"cpu.cores", {"raw.running", "raw.runnable"}},
                 {"mem.total", {"raw.mem_free", "raw.mem_anon"}}};
    static const char *const options[] = {NULL, "--cores", "--memory", "--cores and --memory"};
    size_t missing = 0;
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        for (size_t k = 0; k < COUNT_OF(needs[i].users); k++)
            if (!converter_can_give(converter, quantity_find(needs[i].size)) &&
                converter_can_give(converter, quantity_find(needs[i].users[k])))
                missing |= 1U << i;
    return options[missing];
}
