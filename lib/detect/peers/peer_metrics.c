#include "detect/peers/peer_metrics.h"

/* For a column of which nothing is known. An amount must double in this many seconds. */
static const double least_share_of_column = 0.25, doubling_seconds = 4 * 3600;

static void add_signal(struct peer_metrics *metrics, size_t quantity, enum combination combination)
{
    const struct quantity *signal = &quantities[quantity];
    bool is_amount = signal->peers.comparison == PEERS_BY_GROWTH;
    metrics->quantities[metrics->count] = quantity;
    metrics->items[metrics->count++] =
        (struct peer_metric){.name = signal->name,
                             .unit = {.name = signal->unit, .is_growth = is_amount},
                             .least = signal->peers.least,
                             .least_share = signal->peers.least_share,
                             .is_amount = is_amount,
                             .combination = signal->kind == OF_NODE ? COMBINE_SUM : combination};
}

/* A node's GPUs do like work, so one that lags would hide behind the sum or the highest. */
void peer_metrics_init(struct peer_metrics *metrics, struct machine_size size, const char *left_out)
{
    *metrics = (struct peer_metrics){.columns = {.leaves_out_known = true, .left_out = left_out},
                                     .items = NEW(struct peer_metric, 2 * quantity_count),
                                     .quantities = NEW(size_t, 2 * quantity_count)};
    converter_init(&metrics->converter, size);
    for (size_t i = 0; i < quantity_count; i++) {
        const struct quantity *signal = &quantities[i];
        if (signal->peers.comparison == PEERS_BY_LEVEL ||
            signal->peers.comparison == PEERS_BY_GROWTH)
            add_signal(metrics, i, signal->combination);
        if (signal->peers.has_lowest)
            add_signal(metrics, i, COMBINE_MIN);
    }
    metrics->signal_count = metrics->count;
}

void peer_metrics_bind(struct peer_metrics *metrics, const struct schema *schema)
{
    converter_bind(&metrics->converter, schema);
    metric_columns_bind(&metrics->columns, schema, NAN);
    const struct names *names = &metrics->columns.table.names;
    RESIZE(metrics->items, metrics->signal_count + names->count);
    for (; metrics->count < metrics->signal_count + names->count; metrics->count++) {
        const char *name = names->items[metrics->count - metrics->signal_count];
        bool is_amount = is_named_like_memory(name);
        metrics->items[metrics->count] = (struct peer_metric){
            name, .unit.is_growth = is_amount, .least_share = is_amount ? 1 : least_share_of_column,
            .is_amount = is_amount};
    }
}

void peer_metrics_free(struct peer_metrics *metrics)
{
    converter_free(&metrics->converter);
    metric_columns_free(&metrics->columns);
    free(metrics->items);
    free(metrics->quantities);
}

static double signal_value(const struct peer_metrics *metrics, size_t signal, uint32_t *device)
{
    enum combination how = metrics->items[signal].combination;
    size_t quantity = metrics->quantities[signal];
    if (how == COMBINE_SUM)
        return converter_combined(&metrics->converter, quantity);
    double extreme = NAN;
    for (uint32_t i = 0; i < converter_devices(&metrics->converter, quantity); i++) {
        double value = *converter_value(&metrics->converter, quantity, i);
        if (isnan(value) || combine(how, extreme, value) == extreme)
            continue;
        extreme = value;
        *device = i + 1;
    }
    return extreme;
}

void peer_readings_add(struct peer_readings *readings, struct peer_metrics *metrics,
                       const struct row *row, double time, double spacing)
{
    metric_means_add(&readings->columns, &metrics->columns, row, time, spacing);
    if (metrics->converter.input_count == 0)
        return;
    converter_run(&metrics->converter, &readings->converter, row, time, spacing);
    if (!readings->signals) {
        readings->signals = NEW(struct running_mean, metrics->signal_count);
        readings->devices = NEW(uint32_t, metrics->signal_count);
    }
    for (size_t i = 0; i < metrics->signal_count; i++)
        if (converter_can_give(&metrics->converter, metrics->quantities[i]))
            running_mean_add(&readings->signals[i],
                             signal_value(metrics, i, &readings->devices[i]));
}

static struct peer_value take_signal(struct peer_readings *readings, size_t signal)
{
    return readings->signals ? (struct peer_value){running_mean_take(&readings->signals[signal]), 0,
                                                   readings->devices[signal]}
                             : (struct peer_value){.value = NAN};
}

const char *peer_value_device(const struct peer_metrics *metrics, size_t metric,
                              struct peer_value value)
{
    const char *name =
        value.device ? metrics->converter.devices[quantities[metrics->quantities[metric]].kind]
                           .names.items[value.device - 1]
                     : "";
    return *name ? name : NULL;
}

static struct peer_value take_column(struct metric_mean *mean, struct peer_metric *metric,
                                     double period)
{
    struct peer_value taken = {running_mean_take(&mean->step),
                               (float)metric_mean_resolution(mean, period), 0};
    if (!metric->is_amount) {
        metric->unit.is_rate = mean->trend.is_counter;
        /* A counter's own value tells only how long the node has been up. */
        taken.value = metric_mean_may_be_counter(mean) ? NAN : taken.value;
    } else if (mean->trend.is_counter && !isnan(taken.value)) {
        /* An amount that leaks passes for a counter. */
        taken.value = mean->history.raw;
    }
    return taken;
}

void peer_readings_take(struct peer_readings *readings, struct peer_metrics *metrics, double time,
                        double period, struct peer_value *values)
{
    metric_means_grow(&readings->columns, metrics->count - metrics->signal_count);
    metric_means_settle(&readings->columns);
    if (readings->amount_count < metrics->count)
        RESIZE(readings->amounts, metrics->count);
    while (readings->amount_count < metrics->count)
        readings->amounts[readings->amount_count++] = NAN;
    double seconds = time - readings->amounts_time;
    readings->amounts_time = time;
    for (size_t i = 0; i < metrics->count; i++) {
        values[i] = i < metrics->signal_count
                        ? take_signal(readings, i)
                        : take_column(&readings->columns.items[i - metrics->signal_count],
                                      &metrics->items[i], period);
        if (!metrics->items[i].is_amount)
            continue;
        double amount = values[i].value;
        values[i].value = (amount - readings->amounts[i]) / seconds;
        values[i].resolution =
            i < metrics->signal_count ? 0 : (float)(fabs(amount) / doubling_seconds);
        readings->amounts[i] = amount;
    }
}

void peer_readings_free(struct peer_readings *readings)
{
    converter_state_free(&readings->converter);
    free(readings->signals);
    free(readings->devices);
    metric_means_free(&readings->columns);
    free(readings->amounts);
    *readings = (struct peer_readings){0};
}
