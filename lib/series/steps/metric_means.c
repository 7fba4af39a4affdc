#include "series/steps/metric_means.h"

#include "base/mem.h"
#include "collector/sysstat/pidstat.h"
#include "frame/leaders.h"
#include "signal/pattern.h"

struct metric_input {
    bool is_used, is_shared; /* another column gives the same metric */
    enum column_type type;
    size_t metric;
};

size_t metric_columns_add(struct metric_columns *columns, const char *name, double now)
{
    size_t known = columns->table.names.count,
           metric = slot_table_take(&columns->table, name, columns->headers, now);
    if (metric == known)
        RESIZE(columns->kinds, known + 1)[metric] = (struct metric_kind){0};
    return metric;
}

static void mark_shared_inputs(struct metric_columns *columns, size_t width)
{
    size_t *counts = NEW(size_t, columns->table.names.count + 1);
    for (size_t slot = 0; slot < width; slot++)
        counts[columns->inputs[slot].metric] += columns->inputs[slot].is_used;
    for (size_t slot = 0; slot < width; slot++)
        columns->inputs[slot].is_shared = counts[columns->inputs[slot].metric] > 1;
    free(counts);
}

/* The columns of a program or a job come and go with it, and are no trait of the node. */
static bool is_of_node(const struct schema *schema, const struct column *column)
{
    return column_is_metric(column) && !is_leader_column(column->name) &&
           !is_sum_of_program(schema, column->name) &&
           !glob_matches(JOB_PREFIX "[0-9]*:*", column->name);
}

void metric_columns_bind(struct metric_columns *columns, const struct schema *schema, double now)
{
    columns->headers++;
    free(columns->inputs);
    columns->inputs = NEW(struct metric_input, schema->width + 1);
    columns->input_count = 0;
    bool has_own = false;
    for (size_t i = 0; i < schema->count && !has_own; i++)
        has_own = is_of_node(schema, &schema->columns[i]);
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        if (!column_is_metric(c) || is_leader_column(c->name) ||
            (has_own && !is_of_node(schema, c)) || same_text(c->name, columns->left_out))
            continue;
        struct column_meaning found;
        metric_look_up(schema, c->name, &found);
        if (columns->leaves_out_known && (nature_is_known(found.nature) || found.count > 0))
            continue;
        const char *end =
            columns->leaves_out_known ? metric_source(c->name) : strchr(c->name, '\0');
        char *name = mem_text(c->name, (size_t)(end - c->name));
        size_t metric = metric_columns_add(columns, name, now);
        free(name);
        columns->kinds[metric] =
            (struct metric_kind){column_nature_of(c, &found, NULL), found.size_unit};
        columns->inputs[c->slot] = (struct metric_input){true, false, c->type, metric};
        columns->input_count++;
    }
    mark_shared_inputs(columns, schema->width);
}

void metric_columns_free(struct metric_columns *columns)
{
    slot_table_free(&columns->table);
    free(columns->kinds);
    free(columns->inputs);
}

void metric_means_grow(struct metric_means *means, size_t count)
{
    if (count > means->count)
        RESIZE(means->items, count);
    for (; means->count < count; means->count++)
        means->items[means->count] = (struct metric_mean){.steps_a_unit = 1};
}

static void follow_trend(struct metric_mean *mean, enum column_nature nature, double raw)
{
    struct trend *trend = &mean->trend;
    bool was_counter = trend->is_counter;
    if (nature_is_known(nature))
        trend->is_counter = nature == NATURE_COUNTER;
    else if (!trend->falls)
        trend_add(trend, nature, raw, false);
    if (trend->is_counter == was_counter || nature_is_known(nature) || trend->values == 1)
        return;
    mean->change =
        trend->is_counter && !trend_climbs(trend) ? METRIC_STARTED_COUNTING : METRIC_REINTERPRETED;
    mean->step = (struct running_mean){0};
}

bool metric_mean_may_be_counter(const struct metric_mean *mean)
{
    return !mean->trend.is_counter && mean->trend.values < VALUES_OF_COUNTER &&
           trend_climbs(&mean->trend);
}

/* Takes in the samples that repeated the metric's value. */
static inline void catch_up(struct metric_mean *mean, const struct metric_means *means)
{
    size_t missed = catch_up_with(&means->clock, &mean->history, &mean->counted);
    mean->trend.values += mean->follows_trend ? missed : 0;
    mean->step.count += (double)missed;
    for (; missed > 0 && mean->history.result != 0; missed--)
        mean->step.total += mean->history.result;
}

void metric_means_settle(struct metric_means *means)
{
    for (size_t i = 0; i < means->count; i++)
        catch_up(&means->items[i], means);
}

/* Returns whether the same value again would do no more than catch_up does. */
static bool add_value(struct metric_mean *mean, enum column_nature nature, double raw, double time,
                      double spacing)
{
    if (isfinite(raw)) {
        follow_digits(&mean->steps_a_unit, raw);
        follow_trend(mean, nature, raw);
    }
    double value = metric_advance(&mean->history, raw, time, spacing,
                                  mean->trend.is_counter ? &(struct counter_moves){0} : NULL);
    if (!isfinite(value))
        return false;
    running_mean_add(&mean->step, value);
    mean->follows_trend = !nature_is_known(nature) && !mean->trend.falls;
    return isfinite(raw);
}

/* Every metric is looked at again in the next sample. */
static void start_over(struct metric_means *means)
{
    metric_means_settle(means);
    for (size_t i = 0; i < means->count; i++)
        means->items[i].counted = 0;
    changing_cells_free(&means->changing);
}

/* A new metric may have the number of one that has gone. */
static void forget_replaced(struct metric_means *means, const struct metric_columns *columns)
{
    for (size_t i = 0; i < means->count; i++)
        if (columns->table.slots[i].born > means->header)
            means->items[i] = (struct metric_mean){.steps_a_unit = 1, .change = METRIC_REPLACED};
    means->header = columns->headers;
}

void metric_means_add(struct metric_means *means, const struct metric_columns *columns,
                      const struct row *row, double time, double spacing)
{
    if (means->header != columns->headers)
        forget_replaced(means, columns);
    metric_means_grow(means, columns->table.names.count);
    if (columns->input_count == 0 || means->changing.schema_id != row->schema->id)
        start_over(means);
    if (columns->input_count > 0)
        find_changing_cells(&means->changing, row);
    FOR_EACH_CHANGING(slot, &means->changing) {
        const struct metric_input *input = &columns->inputs[slot];
        if (!input->is_used)
            continue;
        struct metric_mean *mean = &means->items[input->metric];
        catch_up(mean, means);
        /* Another source may already have given this metric. */
        bool is_steady = !(mean->history.has_value && mean->history.time == time) &&
                         add_value(mean, columns->kinds[input->metric].nature,
                                   cell_number(row->cells[slot], input->type), time, spacing) &&
                         !input->is_shared;
        mean->counted = is_steady ? means->clock.samples + 1 : 0;
        if (!is_steady)
            changing_cells_revisit(&means->changing, slot);
    }
    sample_clock_tick(&means->clock, time, spacing);
}

void metric_means_free(struct metric_means *means)
{
    free(means->items);
    changing_cells_free(&means->changing);
}

void metric_means_restart(struct metric_means *means)
{
    start_over(means);
    means->clock.history = (struct metric_history){0};
    for (struct metric_mean *mean = means->items; mean != means->items + means->count; mean++) {
        mean->history = (struct metric_history){0};
        if (mean->trend.is_counter)
            mean->trend.latest = 0;
    }
}
