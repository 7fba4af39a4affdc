#include "series/conversion/retiming.h"

#include "frame/keys.h"
#include "series/conversion/signal_stage.h"
#include "series/series_table.h"
#include "signal/quantities.h"

/* Periods this close are the same, and past the ratio a window would hold no two real samples. */
static const double same_period = 0.2, most_ratio = 60;

/* The values are the latest sample's, then the sums and the counts of the open step. */
struct node {
    double spacing, step_start;
    uint64_t schema_id;
    double values[];
};

struct retimer {
    struct sink sink;
    struct sink *next;
    double period;
    struct key_slots keys;
    struct series_table nodes;
    struct field *fields;
    double *cells;
};

struct adapter {
    struct sink sink;
    const struct schema *metrics;
    struct sink *converter, *first;
    struct retimer retimer;
};

bool is_of_signals(const struct schema *metrics)
{
    for (size_t i = 0; i < metrics->count; i++)
        if (signal_find(metrics->columns[i].name) == NOT_FOUND)
            return false;
    return metrics->count > 0;
}

static int bind_retimer(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct retimer *self = (struct retimer *)sink;
    self->keys = key_slots_of(schema);
    RESIZE(self->fields, schema->field_count + 1);
    RESIZE(self->cells, schema->width + 1);
    return sink_header(self->next, schema, err);
}

static int emit(struct retimer *self, const struct row *row, double time, struct error *err)
{
    memcpy(self->fields, row->fields, row->schema->field_count * sizeof *self->fields);
    self->fields[self->keys.time].number = time;
    return sink_row(self->next, &(struct row){row->schema, self->fields, as_cells(self->cells)},
                    err);
}

static int average(struct retimer *self, struct node *node, const struct row *row, double time,
                   struct error *err)
{
    size_t width = row->schema->width;
    double *sums = node->values + width, *counts = sums + width;
    for (size_t i = 0; i < width; i++) {
        sums[i] += isnan(row->cells[i].real) ? 0 : row->cells[i].real;
        counts[i] += !isnan(row->cells[i].real);
    }
    if (time + node->spacing / 2 < node->step_start + self->period)
        return 0;
    for (size_t i = 0; i < width; i++)
        self->cells[i] = counts[i] ? sums[i] / counts[i] : NAN;
    memset(sums, 0, 2 * width * sizeof *sums);
    return emit(self, row, node->step_start += self->period, err);
}

static int interpolate(struct retimer *self, struct node *node, const struct row *row, double time,
                       struct error *err)
{
    while (node->step_start + self->period <= time + self->period / 1000) {
        node->step_start += self->period;
        double back = fmin((time - node->step_start) / node->spacing, 1);
        for (size_t i = 0; i < row->schema->width; i++) {
            double own = row->cells[i].real;
            self->cells[i] = isnan(node->values[i]) ? own : own + back * (node->values[i] - own);
        }
        if (emit(self, row, node->step_start, err) < 0)
            return -1;
    }
    return 0;
}

/* A spacing unlike the one before is a gap, which is the windower's to fill or not. */
static int retime(struct sink *sink, const struct row *row, struct error *err)
{
    struct retimer *self = (struct retimer *)sink;
    double time = row_time(row, self->keys.time);
    if (isnan(time) || !(self->period > 0))
        return sink_row(self->next, row, err);
    struct series *series =
        series_table_touch(&self->nodes, row_text(row, self->keys.node), NULL, 0, err);
    if (!series)
        return -1;
    size_t width = row->schema->width;
    struct node *node = series->state;
    if (!node || node->schema_id != row->schema->id) {
        free(node);
        node = series->state = mem_zeroed(1, sizeof *node + 3 * width * sizeof(double));
        *node = (struct node){NAN, NAN, row->schema->id};
        series->time = NAN;
    }
    double spacing = time - series->time, ratio = spacing / self->period;
    bool is_steady = spacing > 0 && !(spacing > 2 * node->spacing) && ratio <= most_ratio;
    node->spacing = spacing;
    series->time = time;
    int status;
    if (is_steady && ratio < 1 - same_period) {
        status = average(self, node, row, time, err);
    } else if (is_steady && ratio > 1 + same_period) {
        status = interpolate(self, node, row, time, err);
    } else {
        node->step_start = time;
        memset(node->values + width, 0, 2 * width * sizeof(double));
        status = sink_row(self->next, row, err);
    }
    memcpy(node->values, row->cells, width * sizeof(double));
    return status;
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct adapter *self = (struct adapter *)sink;
    bool has_signals = true;
    for (size_t i = 0; i < self->metrics->count; i++)
        has_signals &= schema_find(schema, self->metrics->columns[i].name) != NULL;
    for (size_t i = 0; i < schema->count; i++)
        has_signals &= schema->columns[i].type != TYPE_COUNTER;
    self->first = has_signals ? &self->retimer.sink : self->converter;
    return sink_header(self->first, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    return sink_row(((struct adapter *)sink)->first, row, err);
}

static int finish(struct sink *sink, struct error *err)
{
    struct adapter *self = (struct adapter *)sink;
    return sink_finish(self->converter, err) < 0 ? -1 : sink_finish(self->retimer.next, err);
}

static void release(struct sink *sink)
{
    struct adapter *self = (struct adapter *)sink;
    sink_free(self->converter);
    sink_free(self->retimer.next);
    series_table_free(&self->retimer.nodes, free);
    free(self->retimer.fields);
    free(self->retimer.cells);
    free(self);
}

struct sink *signal_adapter_new(const struct schema *metrics, struct sink *next)
{
    struct adapter *self = NEW(struct adapter, 1);
    *self = (struct adapter){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .metrics = metrics,
        .retimer = {.sink = {.header = bind_retimer, .row = retime},
                    .next = next,
                    .period = recipe_number(&metrics->recipe, RECIPE_PERIOD, 0)}};
    self->converter = signal_stage_new(&(struct signal_options){0}, false, &self->retimer.sink);
    return &self->sink;
}
