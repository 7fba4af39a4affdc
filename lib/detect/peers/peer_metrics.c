#include "detect/peers/peer_metrics.h"

/* For a column of which nothing is known. An amount must double in this many seconds. */
static const double least_share_of_column = 0.25, doubling_seconds = 4 * 3600;

static void add_signal(struct peer_metrics *metrics, size_t quantity, enum combination combination)
{
    const struct quantity *signal = &quantities[quantity];
    bool is_amount = signal->peers.comparison == PEERS_BY_GROWTH;
    metrics->signals[metrics->signal_count] =
        (struct peer_metric){.name = signal->name,
                             .unit = {.name = signal->unit, .is_growth = is_amount},
                             .least = signal->peers.least,
                             .least_share = signal->peers.least_share,
                             .is_amount = is_amount,
                             .combination = signal->kind == OF_NODE ? COMBINE_SUM : combination,
                             .quantity = quantity,
                             .number = metrics->signal_count};
    metrics->signal_count++;
}

/* A node's GPUs do like work, so one that lags would hide behind the sum or the highest. */
void peer_metrics_init(struct peer_metrics *metrics, const struct converter *converter,
                       const char *left_out)
{
    *metrics = (struct peer_metrics){.converter = converter,
                                     .columns = {.leaves_out_known = true, .left_out = left_out},
                                     .signals = NEW(struct peer_metric, 2 * quantity_count)};
    for (size_t i = 0; i < quantity_count; i++) {
        const struct quantity *signal = &quantities[i];
        if (signal->peers.comparison == PEERS_BY_LEVEL ||
            signal->peers.comparison == PEERS_BY_GROWTH)
            add_signal(metrics, i, signal->combination);
        if (signal->peers.has_lowest)
            add_signal(metrics, i, COMBINE_MIN);
    }
}

static void add_item(struct peer_metrics *metrics, struct peer_metric metric)
{
    RESERVE(metrics->items, metrics->capacity, metrics->count + 1)[metrics->count] = metric;
    metrics->count++;
}

void peer_metrics_bind(struct peer_metrics *metrics, const struct schema *schema)
{
    for (size_t i = 0; metrics->converter->input_count > 0 && i < metrics->signal_count; i++) {
        struct peer_metric *signal = &metrics->signals[i];
        if (!signal->name || !converter_can_give(metrics->converter, signal->quantity))
            continue;
        add_item(metrics, *signal);
        signal->name = NULL;
    }
    metric_columns_bind(&metrics->columns, schema, NAN);
    const struct names *names = &metrics->columns.table.names;
    for (; metrics->column_count < names->count; metrics->column_count++) {
        const char *name = names->items[metrics->column_count];
        bool is_amount = is_named_like_memory(name);
        add_item(metrics,
                 (struct peer_metric){name, .unit.is_growth = is_amount,
                                      .least_share = is_amount ? 1 : least_share_of_column,
                                      .is_amount = is_amount, .quantity = NOT_FOUND,
                                      .number = metrics->signal_count + metrics->column_count});
    }
}

void peer_metrics_free(struct peer_metrics *metrics)
{
    metric_columns_free(&metrics->columns);
    free(metrics->items);
    free(metrics->signals);
}

static double read_signal(const struct peer_metric *metric, const struct signals *signals,
                          size_t lane, uint32_t *device)
{
    if (metric->combination == COMBINE_SUM)
        return signal_combined(signals, metric->quantity, lane);
    double extreme = NAN;
    for (uint32_t i = 0; i < converter_devices(signals->converter, metric->quantity); i++) {
        double value = signal_lanes(signals, metric->quantity, i)[lane];
        if (isnan(value) || combine(metric->combination, extreme, value) == extreme)
            continue;
        extreme = value;
        *device = i + 1;
    }
    return extreme;
}

static void add_sample(struct peer_readings *readings, const struct peer_metrics *metrics,
                       const struct step_event *event, const struct signals *signals, size_t lane)
{
    metric_means_add(&readings->columns, &metrics->columns, event->row, event->time,
                     event->spacing);
    for (size_t i = 0; metrics->converter->input_count > 0 && i < metrics->count; i++) {
        struct peer_reading *own = &readings->items[i];
        if (metrics->items[i].quantity != NOT_FOUND)
            running_mean_add(&own->signal,
                             read_signal(&metrics->items[i], signals, lane, &own->device));
    }
}

const char *peer_value_device(const struct peer_metrics *metrics, size_t metric,
                              struct peer_value value)
{
    const char *name =
        value.device ? metrics->converter->devices[quantities[metrics->items[metric].quantity].kind]
                           .names.items[value.device - 1]
                     : "";
    return *name ? name : NULL;
}

static struct peer_value take_column(struct metric_mean *mean, const struct peer_metric *metric,
                                     double period)
{
    struct peer_value taken = {.value = running_mean_take(&mean->step)};
    if (!metric->is_amount) {
        taken.resolution = (float)metric_mean_resolution(mean, period);
        taken.is_rate = mean->trend.is_counter;
        /* A counter's own value tells only how long the node has been up. */
        taken.value = metric_mean_may_be_counter(mean) ? NAN : taken.value;
        return taken;
    }
    /* An amount that leaks passes for a counter. */
    if (mean->trend.is_counter && !isnan(taken.value))
        taken.value = mean->history.raw;
    taken.resolution = (float)(fabs(taken.value) / doubling_seconds);
    return taken;
}

static void end_step(struct peer_readings *readings, const struct peer_metrics *metrics,
                     const struct step_event *event, struct peer_value *values)
{
    metric_means_grow(&readings->columns, metrics->column_count);
    metric_means_settle(&readings->columns);
    double seconds = event->span.start - readings->amounts_time;
    readings->amounts_time = event->span.start;
    for (size_t i = 0; i < metrics->count; i++) {
        const struct peer_metric *metric = &metrics->items[i];
        struct peer_reading *own = &readings->items[i];
        values[i] =
            metric->quantity != NOT_FOUND
                ? (struct peer_value){running_mean_take(&own->signal), .device = own->device}
                : take_column(&readings->columns.items[metric->number - metrics->signal_count],
                              metric, event->period);
        if (!metric->is_amount)
            continue;
        double amount = values[i].value;
        values[i].value = (amount - own->amount) / seconds;
        own->amount = amount;
    }
}

struct peer_value *peer_readings_take(struct peer_readings *readings,
                                      const struct peer_metrics *metrics,
                                      const struct step_event *event, const struct signals *signals,
                                      size_t lane, struct arena *arena)
{
    if (event->restarts)
        peer_readings_free(readings);
    if (readings->count < metrics->count)
        RESIZE(readings->items, metrics->count);
    while (readings->count < metrics->count)
        readings->items[readings->count++] = (struct peer_reading){.amount = NAN};
    if (event->row)
        add_sample(readings, metrics, event, signals, lane);
    if (!event->closes || event->samples == 0)
        return NULL;
    struct peer_value *values = arena_take(arena, metrics->count * sizeof *values);
    end_step(readings, metrics, event, values);
    return values;
}

void peer_readings_free(struct peer_readings *readings)
{
    free(readings->items);
    metric_means_free(&readings->columns);
    *readings = (struct peer_readings){0};
}
