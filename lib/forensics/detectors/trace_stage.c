#include "forensics/detectors/trace_stage.h"

#include "collector/sysstat/pidstat.h"
#include "forensics/job/privacy.h"
#include "frame/leaders.h"
#include "series/steps/changing_cells.h"
#include "series/steps/metric_means.h"
#include "series/steps/sample_order.h"
#include "signal/pattern.h"

/* Past this many values in all, the longest trace is averaged over longer steps. */
enum { MOST_CELLS = 32 << 20, FEWEST_ROWS = 64 };
/* Devices that come and go would fill a trace. The checks still see those that it leaves out. */
enum { MOST_LATE_COLUMNS = 512 };

struct column_state {
    struct metric_history history;
    double steps_a_unit, least, most;
    struct trend trend;
    size_t changes;
    size_t counted; /* for catch_up_with */
};

struct node {
    struct ordered_node ordered;
    size_t number;
    struct column_state *columns; /* by metric */
    size_t width;
    size_t job; /* the open one among the investigation's, plus 1 */
    struct changing_cells changing;
    struct sample_clock clock; /* of the samples that were traced */
};

struct traced_column {
    const struct column *column;
    size_t metric;
    enum column_nature nature;
    enum size_unit size_unit;
};

struct trace_stage {
    struct sink sink;
    struct investigation *investigation;
    struct sample_order order;
    const struct converter *converter;
    struct traced_column *columns; /* by slot; one that is not traced has no `column` */
    size_t column_count, cells;
    uint32_t *slots;
    size_t *given, given_count; /* the signals that the header can give */
    struct span kept;
    size_t late_columns, nodes_at_header;
    bool is_late; /* the header comes in the middle of a node's log */
};

static size_t add_source(struct metric_table *table, const char *column)
{
    size_t known = table->sources.count, source = names_add(&table->sources, metric_source(column));
    if (source == known)
        RESIZE(table->known_columns, known + 1)[source] = 0;
    return source;
}

static void bind_column(struct trace_stage *stage, const struct schema *schema,
                        const struct column *column)
{
    struct metric_table *table = &stage->investigation->metrics;
    const struct forensics_options *options = stage->investigation->options;
    bool is_detail = glob_matches("per_core_*", column->name) ||
                     glob_matches("interval", column->name) ||
                     glob_matches("interval::*", column->name);
    if (!column_is_metric(column) || is_leader_column(column->name) ||
        is_sum_of_program(schema, column->name) ||
        (is_detail && options->filtering.columns.keep.count == 0) ||
        names_find(&table->names, column->name) < quantity_count)
        return;
    if (stage->is_late && names_find(&table->names, column->name) == NOT_FOUND &&
        stage->late_columns++ >= MOST_LATE_COLUMNS) {
        add_line(&stage->investigation->remarks,
                 "So many devices come and go that the later ones are checked, but not plotted.");
        return;
    }
    struct column_meaning found;
    metric_look_up(schema, column->name, &found);
    struct traced_metric metric = {.class = nature_is_known(found.nature) ? METRIC_KNOWN
                                                                          : METRIC_UNKNOWN,
                                   .source = add_source(table, column->name)};
    if (options->job)
        metric.alias = metric_without_labels(stage->investigation, column->name);
    stage->column_count++;
    stage->columns[column->slot] = (struct traced_column){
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

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct trace_stage *stage = (struct trace_stage *)sink;
    if (sample_order_bind(&stage->order, schema, err) < 0)
        return -1;
    const char *option = converter_missing_option(stage->converter);
    if (option)
        add_line(&stage->investigation->remarks, "Some checks need the node's size; give %s.",
                 option);
    /* Each node may start with columns of its own. */
    stage->is_late =
        stage->order.nodes.count == stage->nodes_at_header && stage->order.nodes.count > 0;
    stage->nodes_at_header = stage->order.nodes.count;
    free(stage->columns);
    stage->columns = NEW(struct traced_column, schema->width + 1);
    RESIZE(stage->slots, schema->width + 1);
    stage->column_count = stage->given_count = 0;
    for (size_t i = 0; i < quantity_count; i++)
        if (is_traced(&stage->investigation->rules, i) && converter_can_give(stage->converter, i))
            stage->given[stage->given_count++] = i;
    for (size_t i = 0; i < schema->count; i++)
        bind_column(stage, schema, &schema->columns[i]);
    if (stage->column_count + stage->converter->input_count == 0)
        return fail(err, "no column is a metric of the node; beside pidstat's log, give sar's");
    return 0;
}

static void follow_column(struct column_state *state, enum column_nature nature, double raw)
{
    bool has_values = state->trend.values > 0;
    state->changes += state->history.has_value && raw != state->history.raw;
    state->least = has_values && state->least < raw ? state->least : raw;
    state->most = has_values && state->most > raw ? state->most : raw;
    trend_add(&state->trend, nature, raw, false);
    follow_digits(&state->steps_a_unit, raw);
}

/* Counts the samples in which a column stood still, and was not visited. */
static void catch_up(struct column_state *state, const struct node *node)
{
    state->trend.values += catch_up_with(&node->clock, &state->history, &state->counted);
    state->counted = 0;
}

static void catch_up_all(struct node *node)
{
    for (size_t i = 0; i < node->width; i++)
        catch_up(&node->columns[i], node);
}

static void put_column(struct node *node, struct trace *trace, const struct traced_column *traced,
                       double raw, double time)
{
    struct column_state *state = &node->columns[traced->metric];
    catch_up(state, node);
    if (!isfinite(raw) && traced->metric >= trace->width)
        return;
    struct traced_series *series = trace_series(trace, traced->metric);
    double rate = NAN;
    if (isfinite(raw)) {
        state->counted = node->clock.samples + 1;
        series->unit.size = traced->size_unit;
        follow_column(state, traced->nature, raw);
        rate = metric_advance(&state->history, raw, time, node->ordered.spacing,
                              &(struct counter_moves){0});
    }
    trace_put(trace, series, false, traced->nature == NATURE_COUNTER ? rate : raw);
    if (!nature_is_known(traced->nature))
        trace_put(trace, series, true, state->trend.falls ? NAN : rate);
}

static void put_sample(struct trace_stage *stage, struct node *node, struct trace *trace,
                       const struct row *row, double time)
{
    size_t width = stage->investigation->metrics.names.count;
    if (node->width < width)
        RESIZE(node->columns, width);
    while (node->width < width)
        node->columns[node->width++] = (struct column_state){.steps_a_unit = 1};
    if (node->changing.schema_id != row->schema->id) {
        catch_up_all(node);
        trace_clear_values(trace);
    }
    for (const size_t *i = stage->given; i < stage->given + stage->given_count; i++)
        trace_put(trace, trace_series(trace, *i), false, converter_combined(stage->converter, *i));
    size_t count = find_changing_cells(&node->changing, row, stage->slots);
    for (const uint32_t *slot = stage->slots; slot < stage->slots + count; slot++) {
        const struct traced_column *traced = &stage->columns[*slot];
        if (traced->column)
            put_column(node, trace, traced, cell_number(row->cells[*slot], traced->column->type),
                       time);
    }
    trace_add_sample(trace, time);
    sample_clock_tick(&node->clock, time, node->ordered.spacing);
}

static void follow_job(struct investigation *investigation, struct node *node, const char *job,
                       double time)
{
    /* LDMS writes 0 where no job runs. */
    job = same_text(job, "0") ? NULL : job;
    investigation->nodes[node->number].has_idle_samples |= !job;
    if (node->job && !same_text(investigation->jobs.items[node->job - 1].id, job))
        node->job = 0;
    if (!node->job && job && *job) {
        investigation_add_job(investigation, node->number, job, (struct span){time, time});
        node->job = investigation->jobs.count;
    }
    if (node->job)
        investigation->jobs.items[node->job - 1].span.end = time + fmax(node->ordered.spacing, 0);
}

static size_t cells_of(const struct trace *trace)
{
    return trace->count * trace->cells_a_row;
}

static void bound_memory(struct trace_stage *stage)
{
    struct investigation *investigation = stage->investigation;
    size_t count = investigation->node_names.count, share = MOST_CELLS / 2 / count;
    stage->cells = 0;
    for (struct node_record *node = investigation->nodes; node < investigation->nodes + count;
         node++)
        if (cells_of(&node->trace) > share && node->trace.count > FEWEST_ROWS)
            trace_coarsen(&node->trace);
    for (size_t i = 0; i < count; i++)
        stage->cells += min_size(cells_of(trace_of(investigation, i)), share);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct trace_stage *stage = (struct trace_stage *)sink;
    struct investigation *investigation = stage->investigation;
    struct series *series;
    enum sample_place place = sample_order_take(&stage->order, row, &series, err);
    if (place <= SAMPLE_SKIPPED)
        return place;
    struct node *node = series->state;
    double time = series->time;
    if (place == SAMPLE_RESTARTS) {
        catch_up_all(node);
        changing_cells_free(&node->changing);
        for (size_t i = 0; i < node->width; i++)
            node->columns[i].history = (struct metric_history){0};
        node->number = investigation_node(investigation, series->node);
        node->job = 0;
    }
    follow_job(investigation, node, row_text(row, stage->order.keys.job), time);
    if (time < stage->kept.start || time > stage->kept.end)
        return 0;
    struct trace *trace = &investigation->nodes[node->number].trace;
    size_t before = cells_of(trace);
    put_sample(stage, node, trace, row, time);
    if ((stage->cells += cells_of(trace) - before) > MOST_CELLS)
        bound_memory(stage);
    return 0;
}

static void settle_column(struct traced_series *series, const struct column_state *state,
                          double period)
{
    bool is_found = series->rates && state->trend.is_counter;
    float *unused = is_found ? series->values : series->rates;
    series->values = is_found ? series->rates : series->values;
    series->rates = NULL;
    free(unused);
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
    struct traced_series *series = &trace->series[metric];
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

static int finish(struct sink *sink, struct error *err)
{
    struct trace_stage *stage = (struct trace_stage *)sink;
    (void)err;
    for (struct series *series = stage->order.nodes.oldest; series; series = series->newer) {
        struct node *node = series->state;
        catch_up_all(node);
        struct trace *trace = &stage->investigation->nodes[node->number].trace;
        trace_finish(trace);
        for (size_t i = 0; i < trace->width; i++) {
            if (trace->series[i].values && i < quantity_count)
                settle_signal(trace, i);
            else if (trace->series[i].values)
                settle_column(&trace->series[i], &node->columns[i], trace->period);
        }
    }
    sample_order_report(&stage->order);
    stage->investigation->mistimed_rows += stage->order.skipped;
    return 0;
}

static void release(struct sink *sink)
{
    struct trace_stage *stage = (struct trace_stage *)sink;
    for (struct series *series = stage->order.nodes.oldest; series; series = series->newer) {
        struct node *node = series->state;
        changing_cells_free(&node->changing);
        free(node->columns);
    }
    sample_order_free(&stage->order);
    free(stage->given);
    free(stage->slots);
    free(stage->columns);
    free(stage);
}

/* A short part of a long log keeps its detail if only its surroundings are kept with it. */
static struct span span_to_keep(const struct forensics_options *options)
{
    double margin = fmax(3 * span_length(options->looked), 3600);
    if (has_healthy_span(options) || !isfinite(margin))
        return (struct span){-INFINITY, INFINITY};
    return (struct span){options->looked.start - margin, options->looked.end + margin};
}

struct sink *trace_stage_new(struct investigation *investigation, const struct converter *converter)
{
    const struct forensics_options *options = investigation->options;
    struct trace_stage *stage = NEW(struct trace_stage, 1);
    *stage = (struct trace_stage){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .investigation = investigation,
        .converter = converter,
        .order = {.period = options->signals.period, .node_bytes = sizeof(struct node)},
        .given = NEW(size_t, quantity_count),
        .kept = span_to_keep(options)};
    for (size_t i = 0; i < quantity_count; i++)
        metric_table_add(&investigation->metrics, quantities[i].name,
                         (struct traced_metric){METRIC_SIGNAL, &quantities[i], NOT_FOUND, NULL});
    return &stage->sink;
}
