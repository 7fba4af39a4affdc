#include "forensics/detectors/tracer.h"

#include "collector/sysstat/pidstat.h"
#include "forensics/job/privacy.h"
#include "forensics/needed_spans.h"
#include "frame/leaders.h"
#include "series/steps/metric_means.h"
#include "signal/pattern.h"

/* Devices that come and go would fill a trace. The checks still see those that it leaves out. */
enum { MOST_LATE_COLUMNS = 512 };

struct column_state {
    struct metric_history history;
    double steps_a_unit, least, most;
    struct trend trend;
    size_t changes;
    bool has_values;
    enum size_unit size_unit;
    uint32_t value_cell, rate_cell; /* for trace_put */
    size_t counted;                 /* for catch_up_with */
};

struct traced_column {
    const struct column *column;
    size_t metric;
    enum column_nature nature;
    enum size_unit size_unit;
};

static size_t add_source(struct metric_table *table, const char *column)
{
    size_t known = table->sources.count, source = names_add(&table->sources, metric_source(column));
    if (source == known)
        RESIZE(table->known_columns, known + 1)[source] = 0;
    return source;
}

static void bind_column(struct tracer *tracer, const struct schema *schema,
                        const struct column *column)
{
    struct metric_table *table = &tracer->investigation->metrics;
    const struct forensics_options *options = tracer->investigation->options;
    bool is_detail = glob_matches("per_core_*", column->name) ||
                     glob_matches("interval", column->name) ||
                     glob_matches("interval::*", column->name);
    if (!column_is_metric(column) || is_leader_column(column->name) ||
        is_sum_of_program(schema, column->name) ||
        (is_detail && options->filtering.columns.keep.count == 0) ||
        names_find(&table->names, column->name) < quantity_count)
        return;
    if (tracer->is_late && names_find(&table->names, column->name) == NOT_FOUND &&
        tracer->late_columns++ >= MOST_LATE_COLUMNS) {
        add_line(&tracer->investigation->remarks,
                 "So many devices come and go that the later ones are checked, but not plotted.");
        return;
    }
    struct column_meaning found;
    metric_look_up(schema, column->name, &found);
    struct traced_metric metric = {.class = nature_is_known(found.nature) ? METRIC_KNOWN
                                                                          : METRIC_UNKNOWN,
                                   .source = add_source(table, column->name)};
    if (options->job)
        metric.alias = metric_without_labels(tracer->investigation, column->name);
    tracer->column_count++;
    tracer->columns[column->slot] = (struct traced_column){
        column, metric_table_add(table, column->name, metric),
        column_nature_of(column, &found, &options->counters), found.size_unit};
}

static bool is_traced(const struct rules *rules, size_t quantity)
{
    bool is_named = false;
    for (const struct check *check = rules->checks; check < rules->checks + rules->names.count;
         check++)
        for (size_t i = 0; i < check->signal_count; i++)
            is_named |= check->signals[i] == quantity;
    return is_named || quantities[quantity].family > FAMILY_NONE;
}

int tracer_bind(struct tracer *tracer, const struct converter *converter,
                const struct schema *schema, size_t nodes, struct error *err)
{
    const char *option = converter_missing_option(converter);
    if (option)
        add_line(&tracer->investigation->remarks, "Some checks need the node's size; give %s.",
                 option);
    /* Each node may start with columns of its own. */
    tracer->is_late = nodes == tracer->nodes_at_header && nodes > 0;
    tracer->nodes_at_header = nodes;
    free(tracer->columns);
    tracer->columns = NEW(struct traced_column, schema->width + 1);
    tracer->column_count = tracer->given_count = 0;
    for (size_t i = 0; i < quantity_count; i++)
        if (is_traced(&tracer->investigation->rules, i) && converter_can_give(converter, i))
            tracer->given[tracer->given_count++] = i;
    for (size_t i = 0; i < schema->count; i++)
        bind_column(tracer, schema, &schema->columns[i]);
    if (tracer->column_count + converter->input_count == 0)
        return fail(err, "no column is a metric of the node; beside pidstat's log, give sar's");
    return 0;
}

static void follow_column(struct column_state *state, enum column_nature nature, double raw)
{
    bool has_values = state->has_values;
    state->has_values = true;
    state->changes += state->history.has_value && raw != state->history.raw;
    state->least = has_values && state->least < raw ? state->least : raw;
    state->most = has_values && state->most > raw ? state->most : raw;
    if (nature_is_known(nature))
        state->trend.is_counter = nature == NATURE_COUNTER;
    else
        trend_add(&state->trend, nature, raw, false);
    follow_digits(&state->steps_a_unit, raw);
}

/* Counts the samples in which a column stood still, and was not visited. */
static void catch_up(struct column_state *state, const struct traced_node *node)
{
    state->trend.values += catch_up_with(&node->clock, &state->history, &state->counted);
    state->counted = 0;
}

static void catch_up_all(struct traced_node *node)
{
    for (size_t i = 0; i < node->width; i++)
        catch_up(&node->columns[i], node);
}

static void put_column(struct traced_node *node, const struct traced_column *traced, double raw,
                       const struct step_event *event)
{
    struct trace *trace = &node->trace;
    struct column_state *state = &node->columns[traced->metric - quantity_count];
    catch_up(state, node);
    double rate = NAN;
    if (isfinite(raw)) {
        state->counted = node->clock.samples + 1;
        state->size_unit = traced->size_unit;
        follow_column(state, traced->nature, raw);
        bool may_count = traced->nature == NATURE_COUNTER || !nature_is_known(traced->nature);
        rate = metric_advance(&state->history, raw, event->time, event->spacing,
                              may_count ? &(struct counter_moves){0} : NULL);
    }
    trace_put(trace, traced->metric, false, &state->value_cell,
              traced->nature == NATURE_COUNTER ? rate : raw);
    if (!nature_is_known(traced->nature))
        trace_put(trace, traced->metric, true, &state->rate_cell, state->trend.falls ? NAN : rate);
}

static void restart(struct traced_node *node)
{
    catch_up_all(node);
    changing_cells_free(&node->changing);
    for (size_t i = 0; i < node->width; i++)
        node->columns[i].history = (struct metric_history){0};
}

void tracer_take(const struct tracer *tracer, struct traced_node *node,
                 const struct step_event *event, const struct signals *signals, size_t lane)
{
    const struct row *row = event->row;
    struct trace *trace = &node->trace;
    if (event->restarts)
        restart(node);
    if (event->time < tracer->kept.start || event->time > tracer->kept.end)
        return;
    size_t width = tracer->investigation->metrics.names.count - quantity_count;
    if (!node->signal_cells)
        node->signal_cells = NEW(uint32_t, quantity_count);
    if (node->width < width)
        RESIZE(node->columns, width);
    while (node->width < width)
        node->columns[node->width++] = (struct column_state){.steps_a_unit = 1};
    if (node->changing.schema_id != row->schema->id) {
        catch_up_all(node);
        trace_clear_values(trace);
    }
    for (const size_t *i = tracer->given; i < tracer->given + tracer->given_count; i++)
        trace_put(trace, *i, false, &node->signal_cells[*i], signal_combined(signals, *i, lane));
    find_changing_cells(&node->changing, row);
    FOR_EACH_CHANGING(slot, &node->changing) {
        const struct traced_column *traced = &tracer->columns[slot];
        if (traced->column)
            put_column(node, traced, cell_number(row->cells[slot], traced->column->type), event);
    }
    trace_add_sample(trace, event->time);
    sample_clock_tick(&node->clock, event->time, event->spacing);
}

static void settle_column(struct traced_series *series, const struct column_state *state,
                          double period)
{
    bool is_found = series->rates && state->trend.is_counter;
    float *unused = is_found ? series->values : series->rates;
    series->values = is_found ? series->rates : series->values;
    series->rates = NULL;
    free(unused);
    series->unit.size = state->size_unit;
    series->unit.is_rate = state->trend.is_counter;
    series->is_steady = !series->unit.is_rate && state->changes <= 2;
    /* A change in the last digit is none, unless the column is a flag or a steady count. */
    bool is_flag =
        state->steps_a_unit == 1 && (series->is_steady || (state->least == 0 && state->most == 1));
    series->least_share = series->unit.size == SIZE_BYTES ? 0 : 0.05;
    series->least_change =
        is_flag ? 0.25 : 1.5 / state->steps_a_unit / (series->unit.is_rate ? period : 1);
}

/* Shares of memory and rates per core are shown as the node's own amounts. */
static void settle_signal(struct trace *trace, size_t metric)
{
    const struct quantity *signal = &quantities[metric];
    struct traced_series *series = trace->series[metric];
    const float *wholes = signal->whole ? trace_values(trace, quantity_find(signal->whole)) : NULL;
    const char *unit = wholes ? signal->shown_unit : signal->unit;
    unit = same_text(signal->shown_unit, "") ? NULL : unit;
    series->unit = same_text(unit, "B") ? (struct metric_unit){.size = SIZE_BYTES}
                                        : (struct metric_unit){.name = unit};
    float whole = wholes ? NAN : 1;
    for (size_t row = 0; wholes && row < trace->count; row++) {
        whole = isnan(wholes[row]) ? whole : wholes[row];
        series->values[row] *= whole;
    }
    series->least_change = signal->least_change * whole;
    /* A rate may be of any size. */
    series->least_share = fmax(signal->least_share, strstr(signal->unit, "/s") ? 0.2 : 0);
}

struct trace traced_node_finish(struct traced_node *node)
{
    struct trace trace = node->trace;
    node->trace = (struct trace){0};
    catch_up_all(node);
    trace_finish(&trace);
    for (size_t i = 0; i < trace.width; i++) {
        if (trace.series[i]->values && i < quantity_count)
            settle_signal(&trace, i);
        else if (trace.series[i]->values)
            settle_column(trace.series[i], &node->columns[i - quantity_count], trace.period);
    }
    return trace;
}

void traced_node_free(struct traced_node *node)
{
    trace_free(&node->trace);
    changing_cells_free(&node->changing);
    free(node->columns);
    free(node->signal_cells);
}

void tracer_free(struct tracer *tracer)
{
    free(tracer->given);
    free(tracer->columns);
}

void tracer_init(struct tracer *tracer, struct investigation *investigation)
{
    *tracer = (struct tracer){.investigation = investigation,
                              .given = NEW(size_t, quantity_count),
                              .kept = span_to_trace(investigation->options)};
    for (size_t i = 0; i < quantity_count; i++)
        metric_table_add(&investigation->metrics, quantities[i].name,
                         (struct traced_metric){METRIC_SIGNAL, &quantities[i], NOT_FOUND, NULL});
}
