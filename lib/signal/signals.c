#include "signal/signals.h"

#include "frame/commands.h"
#include "signal/metric_history.h"

/* Only an input that is given may be written. */
static double *input_value(const struct signals *signals, size_t quantity, size_t device)
{
    return evaluator_value(&signals->evaluator, signals->converter->formulas.inputs[quantity],
                           device);
}

static double read_cell(const struct converter_input *input, const struct row *row)
{
    double value = cell_number(row->cells[input->slot], input->column_type);
    /* Collectors write -1 for what they do not know, and for what overflows. */
    bool is_unknown =
        value < 0 ? !input->may_be_negative : input->is_of_gpu && is_dcgm_blank(value);
    return is_unknown ? NAN : value;
}

static struct counter_moves read_inputs(struct signals *signals, struct converter_state *state,
                                        const struct row *row, double time, double spacing)
{
    const struct converter_input *input = signals->converter->inputs;
    struct metric_history *metrics = state->metrics;
    double *values = signals->evaluator.values + signals->evaluator.lane;
    size_t stride = signals->evaluator.stride;
    struct counter_moves moves = {0};
    double run = NAN, chosen = NAN;
    bool is_taken = false; /* the series */
    for (size_t left = signals->converter->input_count; left > 0; left--, input++) {
        double value = metric_advance(&metrics[input->history], read_cell(input, row), time,
                                      spacing, input->type == METRIC_COUNTER ? &moves : NULL);
        if (input->is_alone && input->type != METRIC_TALLY) {
            values[input->target * stride] = value * input->scale;
            continue;
        }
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
            values[input->target * stride] = chosen;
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
static double find_restart(const struct signals *signals, struct converter_state *state,
                           struct counter_moves moves, double time, double spacing)
{
    const struct converter *converter = signals->converter;
    double boot_time = *input_value(signals, converter->boot_time, 0);
    double uptime = *input_value(signals, converter->uptime, 0);
    double mark = *input_value(signals, converter->restart_mark, 0);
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

static void find_services(const struct signals *signals, const char *commands)
{
    const struct converter *converter = signals->converter;
    const struct text_list *expected = &converter->expected[OF_SERVICE];
    for (size_t i = 0; i < expected->count; i++)
        *input_value(signals, converter->running,
                     names_find(&converter->devices[OF_SERVICE].names, expected->items[i])) =
            commands ? (double)commands_have(commands, expected->items[i]) : NAN;
}

void signals_start(struct signals *signals, const struct converter *converter, size_t lanes)
{
    signals->converter = converter;
    evaluator_start(&signals->evaluator, &converter->plan, lanes);
}

void signals_read(struct signals *signals, size_t lane, struct converter_state *state,
                  const struct row *row, double time, double spacing)
{
    const struct converter *converter = signals->converter;
    signals->evaluator.lane = lane;
    if (state->header != converter->headers)
        clear_new_inputs(converter, state);
    struct counter_moves moves = read_inputs(signals, state, row, time, spacing);
    if (converter_can_give(converter, converter->restarts))
        *input_value(signals, converter->restarts, 0) =
            find_restart(signals, state, moves, time, spacing) / spacing;
    if (converter->job_slot != NOT_FOUND) {
        const char *job = row_text(row, converter->job_slot);
        *input_value(signals, converter->has_job, 0) = job && strcmp(job, "0") != 0;
    }
    if (converter->commands_slot != NOT_FOUND)
        find_services(signals, row_text(row, converter->commands_slot));
    if (converter_can_give(converter, converter->gpu_series)) {
        for (size_t gpu = 0; gpu < converter->devices[OF_GPU].names.count; gpu++) {
            double *series = input_value(signals, converter->gpu_series, gpu);
            *series = isnan(*series) ? 0 : *series;
        }
    }
}

void signals_compute(struct signals *signals)
{
    evaluator_run(&signals->evaluator, NULL);
}

void signals_of_sample(struct signals *signals, const struct converter *converter,
                       struct converter_state *state, const struct row *row, double time,
                       double spacing)
{
    signals_start(signals, converter, 1);
    signals_read(signals, 0, state, row, time, spacing);
    signals_compute(signals);
}

void signals_free(struct signals *signals)
{
    evaluator_free(&signals->evaluator);
}

void converter_state_free(struct converter_state *state)
{
    free(state->metrics);
    *state = (struct converter_state){0};
}

static double traffic_of(const struct signals *signals, size_t quantity, size_t lane)
{
    const struct converter *converter = signals->converter;
    double sums[LINK_LAYERS];
    for (size_t layer = 0; layer < LINK_LAYERS; layer++)
        sums[layer] = NAN;
    for (size_t i = 0; i < converter->devices[OF_LINK].names.count; i++) {
        double *sum = &sums[converter->link_layers[i]];
        *sum = combine(COMBINE_SUM, *sum, signal_lanes(signals, quantity, i)[lane]);
    }
    return traffic_of_layers(sums);
}

double signal_of_devices(const struct signals *signals, size_t quantity, size_t lane)
{
    const struct quantity *signal = &quantities[quantity];
    if (signals->converter->has_stacked_links && signal->is_traffic && signal->kind == OF_LINK)
        return traffic_of(signals, quantity, lane);
    double value = NAN;
    for (size_t i = 0; i < converter_devices(signals->converter, quantity); i++)
        value = combine(signal->combination, value, signal_lanes(signals, quantity, i)[lane]);
    return value;
}
