#include "forensics/analysis/contrast.h"

#include "base/correlation.h"
#include "base/sort.h"
#include "text/number.h"

enum { FEWEST_IN_REFERENCE = 2 };

struct row_sample sample_rows(struct rows rows, const bool *excluded, size_t most)
{
    size_t offered = 0;
    for (size_t row = rows.first; row < rows.end; row++)
        offered += !excluded || !excluded[row];
    size_t stride = offered / most + 1;
    struct row_sample sample = {NEW(size_t, offered / stride + 1), 0};
    for (size_t row = rows.first, seen = 0; row < rows.end; row++)
        if ((!excluded || !excluded[row]) && seen++ % stride == 0)
            sample.rows[sample.count++] = row;
    return sample;
}

void contrast_free(struct contrast *contrast)
{
    free(contrast->inside.rows);
    free(contrast->reference.rows);
}

double least_change(const struct traced_series *series, double level)
{
    return fmax(series->least_change, series->least_share * fabs(level));
}

/* Returns the values that are not missing, sorted. The caller frees them. */
static double *sorted_values(const float *values, const struct row_sample *sample, size_t *count)
{
    double *sorted = NEW(double, 2 * sample->count + 1);
    *count = 0;
    for (size_t i = 0; i < sample->count; i++)
        if (!isnan(values[sample->rows[i]]))
            sorted[(*count)++] = values[sample->rows[i]];
    sort_doubles(sorted, sorted + *count, *count);
    return sorted;
}

static double at_share(const double *sorted, size_t count, double share)
{
    return tidy_float(sorted[(size_t)round(share * (double)(count - 1))]);
}

bool metric_differs(const struct contrast *contrast, size_t metric, struct difference *difference)
{
    const struct trace *trace = trace_of(contrast->investigation, contrast->node);
    const float *values = trace_values(trace, metric);
    if (!values)
        return false;
    size_t count, usual_count;
    double *own = sorted_values(values, &contrast->inside, &count);
    double *usual = sorted_values(values, &contrast->reference, &usual_count);
    *difference = (struct difference){.metric = metric};
    if (count > 0 && usual_count >= FEWEST_IN_REFERENCE) {
        double low = at_share(usual, usual_count, contrast->tail);
        double high = at_share(usual, usual_count, 1 - contrast->tail);
        /* The outer quartile shows a ramp or a burst, which the median would not. */
        double rise = at_share(own, count, 0.75) - high, fall = low - at_share(own, count, 0.25);
        bool rises = rise >= fall;
        double least = least_change(trace->series[metric], rises ? high : low);
        double distance = fmax(rise, fall);
        if (distance > 0 && distance >= fmax(least, (high - low) / 4))
            *difference =
                (struct difference){metric,
                                    rises ? RISE : FALL,
                                    distance / ((high - low) / 2 + fmax(least, 1e-30)),
                                    at_share(own, count, rises ? 0.9 : 0.1),
                                    low,
                                    high,
                                    contrast->reference.rows[0] > contrast->inside.rows[0]};
    }
    free(own);
    free(usual);
    return difference->effect > 0;
}

static double correlation(const struct contrast *contrast, size_t a, size_t b)
{
    const struct trace *trace = trace_of(contrast->investigation, contrast->node);
    const float *x = trace_values(trace, a), *y = trace_values(trace, b);
    struct correlation sums = {0};
    for (size_t i = 0; x && y && i < contrast->inside.count + contrast->reference.count; i++) {
        size_t row = i < contrast->inside.count
                         ? contrast->inside.rows[i]
                         : contrast->reference.rows[i - contrast->inside.count];
        correlation_add(&sums, x[row], y[row]);
    }
    return sums.count < 10 ? 0 : fabs(correlation_of(&sums));
}

/* A column is of another's family if they move as one, or nearly so and are named alike. */
static bool are_of_one_family(const struct contrast *contrast, size_t a, size_t b)
{
    const struct metric_table *metrics = &contrast->investigation->metrics;
    const struct quantity *signals[] = {metrics->items[a].signal, metrics->items[b].signal};
    if (a == b || (signals[0] && signals[1]))
        return a == b || are_of_signal_family(signals[0], signals[1]);
    bool is_named_alike = differ_only_in_digits(metrics->names.items[a], metrics->names.items[b]);
    /* Two constants that step together have a perfect correlation, and may still be unrelated. */
    const struct trace *trace = trace_of(contrast->investigation, contrast->node);
    if (!is_named_alike && max_size(a, b) < trace->width && trace->series[a]->is_steady &&
        trace->series[b]->is_steady)
        return false;
    return correlation(contrast, a, b) > (is_named_alike ? 0.9 : 0.99);
}

size_t one_of_each_family(const struct contrast *contrast, const struct difference *differences,
                          size_t count, struct difference kept[MOST_RANKED])
{
    size_t kept_count = 0;
    for (size_t i = 0; i < count && kept_count < MOST_RANKED; i++) {
        size_t at = 0;
        while (at < kept_count &&
               !are_of_one_family(contrast, differences[i].metric, kept[at].metric))
            at++;
        if (at == kept_count)
            kept[kept_count++] = differences[i];
    }
    return kept_count;
}

static int by_effect(const void *left, const void *right)
{
    const struct difference *a = left, *b = right;
    return compare_doubles(&b->effect, &a->effect) ?: ORDER(a->metric, b->metric);
}

void order_differences(const struct metric_table *metrics, struct difference *differences,
                       size_t count)
{
    qsort(differences, count, sizeof *differences, by_effect);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count && metrics->items[differences[i].metric].signal; j++) {
            const struct quantity *own = metrics->items[differences[i].metric].signal;
            const struct quantity *other = metrics->items[differences[j].metric].signal;
            if (are_of_signal_family(own, other) && other->rank < own->rank) {
                struct difference moved = differences[i];
                differences[i] = differences[j];
                differences[j] = moved;
            }
        }
    }
}
