#include "signal/convert.h"

#include "frame/commands.h"
#include "frame/keys.h"
#include "signal/metric_history.h"
#include "signal/metrics.h"
#include "signal/pattern.h"

/* A column as the source of one quantity. Those of one quantity and device lie together, as runs of
 * one group and source each, the preferred run first. */
struct converter_input {
    size_t quantity, device, group, source, order;
    size_t series; /* alike for the columns that repeat one series of a GPU; else its own */
    size_t slot, history;
    enum column_type column_type;
    enum metric_type type;
    enum combination combination;
    double scale, *target;
    bool is_of_gpu, may_be_negative, repeats, ends_run, ends_target;
};

void converter_init(struct converter *converter, struct machine_size size)
{
    *converter = (struct converter){.latest_time = NAN,
                                    .restarts = quantity_find("raw.restarts"),
                                    .has_job = quantity_find("raw.has_job"),
                                    .gpu_series = quantity_find("raw.gpu_series"),
                                    .boot_time = quantity_find("raw.boot_time"),
                                    .uptime = quantity_find("raw.uptime"),
                                    .restart_mark = quantity_find("raw.restart_mark"),
                                    .running = quantity_find("service.running")};
    formulas_compile(&converter->formulas, size);
    converter->evaluator.program = &converter->formulas.program;
}

void converter_free(struct converter *converter)
{
    evaluator_free(&converter->evaluator);
    formulas_free(&converter->formulas);
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++) {
        slot_table_free(&converter->devices[kind]);
        free(converter->expected[kind].items);
    }
    slot_table_free(&converter->input_keys);
    free(converter->inputs);
    free(converter->link_layers);
}

static double *input_value(const struct converter *converter, size_t quantity, size_t device)
{
    return evaluator_value(&converter->evaluator, converter->formulas.inputs[quantity], device);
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
                      size_t source, size_t series, const struct meaning *meaning)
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
                                        converter->headers,
                                        quantity->kind == OF_GPU ? NAN : converter->latest_time),
        .group = group,
        .source = source,
        .series = series,
        .order = converter->input_count,
        .slot = column->slot,
        .history = slot_table_take(&converter->input_keys, key, converter->headers,
                                   converter->latest_time),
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

static void find_inputs(struct converter *converter, const struct schema *schema)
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
                      &found.meanings[i]);
    }
    names_free(&sources);
    names_free(&series);
    drop_totals(converter);
    if (converter->input_count)
        qsort(converter->inputs, converter->input_count, sizeof *converter->inputs, compare_inputs);
}

static void prepare_evaluator(struct converter *converter)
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
        converter->evaluator.is_knowable && converter_can_give(converter, converter->gpu_series);
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++)
        devices[kind] = converter->devices[kind].names.count;
    evaluator_prepare(&converter->evaluator, devices, is_given);
    free(is_given);
}

void converter_bind(struct converter *converter, const struct schema *schema)
{
    converter->job_slot = key_slots_of(schema).job;
    converter->headers++;
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++)
        for (size_t i = 0; i < converter->expected[kind].count; i++)
            slot_table_take(&converter->devices[kind], converter->expected[kind].items[i],
                            converter->headers, converter->latest_time);
    converter->commands_slot =
        converter->expected[OF_SERVICE].count ? commands_slot_of(schema) : NOT_FOUND;
    find_inputs(converter, schema);
    const struct names *links = &converter->devices[OF_LINK].names;
    RESIZE(converter->link_layers, links->count);
    for (size_t i = 0; i < links->count; i++) {
        if (converter->devices[OF_LINK].slots[i].born < converter->headers)
            continue;
        converter->link_layers[i] = link_layer_of(links->items[i]);
        converter->has_stacked_links |= converter->link_layers[i] > LINK_FABRIC_PORT;
    }
    prepare_evaluator(converter);
    for (size_t i = 0; i < converter->input_count; i++) {
        struct converter_input *input = &converter->inputs[i], *next = input + 1;
        input->target = input_value(converter, input->quantity, input->device);
        input->ends_target = i + 1 == converter->input_count || next->quantity != input->quantity ||
                             next->device != input->device;
        input->ends_run =
            input->ends_target || next->group != input->group || next->source != input->source;
        input->repeats =
            input->is_of_gpu && i > 0 && !input[-1].ends_run && input[-1].series == input->series;
    }
}

double converter_traffic(const struct converter *converter, size_t quantity)
{
    double sums[LINK_LAYERS];
    for (size_t layer = 0; layer < LINK_LAYERS; layer++)
        sums[layer] = NAN;
    for (size_t i = 0; i < converter->devices[OF_LINK].names.count; i++) {
        double *sum = &sums[converter->link_layers[i]];
        *sum = combine(COMBINE_SUM, *sum, *converter_value(converter, quantity, i));
    }
    return traffic_of_layers(sums);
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

static double read_cell(const struct converter_input *input, const struct row *row)
{
    double value = cell_number(row->cells[input->slot], input->column_type);
    /* Collectors write -1 for what they do not know, and for what overflows. */
    bool is_unknown =
        value < 0 ? !input->may_be_negative : input->is_of_gpu && is_dcgm_blank(value);
    return is_unknown ? NAN : value;
}

static struct counter_moves read_inputs(struct converter *converter, struct converter_state *state,
                                        const struct row *row, double time, double spacing)
{
    struct counter_moves moves = {0};
    double run = NAN, chosen = NAN;
    bool is_taken = false; /* the series */
    for (size_t i = 0; i < converter->input_count; i++) {
        const struct converter_input *input = &converter->inputs[i];
        double value = metric_advance(&state->metrics[input->history], read_cell(input, row), time,
                                      spacing, input->type == METRIC_COUNTER ? &moves : NULL);
        is_taken &= input->repeats;
        if (!isnan(value) && !is_taken)
            run = combine(input->combination, run,
                          input->type == METRIC_TALLY ? 1 : value * input->scale);
        is_taken |= !isnan(value);
        if (input->ends_run) {
            chosen = isnan(chosen) ? run : chosen;
            run = NAN;
        }
        if (input->ends_target) {
            *input->target = chosen;
            chosen = NAN;
        }
    }
    return moves;
}

/* Setting the clock moves the boot time too, but not up to the present. */
static bool boot_time_moved(struct converter_state *state, double boot_time, double time,
                            double spacing)
{
    bool moved = state->has_boot_time && boot_time > state->boot_time + 30 &&
                 boot_time > state->boot_time_read_at - fmax(2 * spacing, 60);
    state->has_boot_time = true;
    state->boot_time = boot_time;
    state->boot_time_read_at = time;
    return moved;
}

/* Returns 1 if the node has rebooted since its last sample, 0 if not, and NaN if nothing tells. */
static double find_restart(const struct converter *converter, struct converter_state *state,
                           struct counter_moves moves, double time, double spacing)
{
    double boot_time = *input_value(converter, converter->boot_time, 0);
    double uptime = *input_value(converter, converter->uptime, 0);
    double mark = *input_value(converter, converter->restart_mark, 0);
    /* One counter that falls has wrapped, or its device was reset. */
    bool restarted = mark > 0 || (moves.falls > 1 && moves.falls > moves.rises);
    bool is_known = moves.known > 1 || !isnan(mark);
    if (boot_time > 0) {
        is_known |= state->has_boot_time;
        restarted |= boot_time_moved(state, boot_time, time, spacing);
    }
    if (uptime > 0) {
        is_known |= state->has_uptime;
        restarted |= state->has_uptime && uptime < state->uptime;
        state->has_uptime = true;
        state->uptime = uptime;
    }
    return is_known ? (double)restarted : NAN;
}

static void clear_new_inputs(const struct converter *converter, struct converter_state *state)
{
    const struct slot_table *keys = &converter->input_keys;
    if (state->metric_count < keys->names.count)
        RESIZE(state->metrics, state->metric_count = keys->names.count);
    for (size_t i = 0; i < keys->names.count; i++)
        if (keys->slots[i].born > state->header)
            state->metrics[i] = (struct metric_history){0};
    state->header = converter->headers;
}

static void find_services(const struct converter *converter, const char *commands)
{
    const struct text_list *expected = &converter->expected[OF_SERVICE];
    for (size_t i = 0; i < expected->count; i++)
        *input_value(converter, converter->running,
                     names_find(&converter->devices[OF_SERVICE].names, expected->items[i])) =
            commands ? (double)commands_have(commands, expected->items[i]) : NAN;
}

void converter_run(struct converter *converter, struct converter_state *state,
                   const struct row *row, double time, double spacing)
{
    if (state->header != converter->headers)
        clear_new_inputs(converter, state);
    converter->latest_time = fmax(converter->latest_time, time);
    struct counter_moves moves = read_inputs(converter, state, row, time, spacing);
    if (converter_can_give(converter, converter->restarts))
        *input_value(converter, converter->restarts, 0) =
            find_restart(converter, state, moves, time, spacing) / spacing;
    if (converter->job_slot != NOT_FOUND) {
        const char *job = row_text(row, converter->job_slot);
        *input_value(converter, converter->has_job, 0) = job && strcmp(job, "0") != 0;
    }
    if (converter->commands_slot != NOT_FOUND)
        find_services(converter, row_text(row, converter->commands_slot));
    if (converter_can_give(converter, converter->gpu_series)) {
        for (size_t gpu = 0; gpu < converter->devices[OF_GPU].names.count; gpu++) {
            double *series = input_value(converter, converter->gpu_series, gpu);
            *series = isnan(*series) ? 0 : *series;
        }
    }
    evaluator_run(&converter->evaluator, NULL, time, spacing);
}

void converter_state_free(struct converter_state *state)
{
    free(state->metrics);
    *state = (struct converter_state){0};
}
