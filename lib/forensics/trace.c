#include "forensics/trace.h"

#include "base/quantile.h"
#include "base/sort.h"

/* Rows go to their series a cache line at a time. */
enum { RECENT_ROWS = 16 };

static struct traced_series no_series;

size_t metric_table_add(struct metric_table *table, const char *name, struct traced_metric metric)
{
    size_t known = table->names.count, number = names_add(&table->names, name);
    if (number == known) {
        RESIZE(table->items, known + 1)[number] = metric;
        if (metric.class == METRIC_KNOWN)
            table->known_columns[metric.source]++;
    }
    return number;
}

const char *metric_name(const struct metric_table *table, size_t metric)
{
    return text_or(table->items[metric].alias, table->names.items[metric]);
}

const char *metric_label(const struct metric_table *table, size_t metric)
{
    const struct quantity *signal = table->items[metric].signal;
    return signal ? signal->title : metric_name(table, metric);
}

void metric_table_free(struct metric_table *table)
{
    names_free(&table->names);
    names_free(&table->sources);
    free(table->items);
    free(table->known_columns);
}

/* Numbers the arrays of all series, of which any may be NULL. */
static float **column_at(const struct trace *trace, size_t at)
{
    return at % 2 ? &trace->own[at / 2]->rates : &trace->own[at / 2]->values;
}

static bool share_bucket(const struct trace *trace, double a, double b)
{
    return trace->bucket > 0 && floor(a / trace->bucket) == floor(b / trace->bucket);
}

/* Row 0 is the coming sample. */
static floats *recent_row(const struct trace *trace, size_t row)
{
    return trace->recent + row * floats_for(trace->cells_a_row);
}

static void store_recent_rows(struct trace *trace)
{
    const float *rows = (const float *)recent_row(trace, 1);
    size_t stride = floats_for(trace->cells_a_row) * FLOAT_LANES;
    for (size_t i = 0; i < 2 * trace->own_count; i++) {
        float *column = *column_at(trace, i);
        size_t at = trace->own[i / 2]->cells[i % 2] - 1;
        for (size_t row = trace->stored; column && row < trace->count; row++, at += stride)
            column[row] = rows[at];
    }
    trace->stored = trace->count;
}

/* Takes the last row back from the series, as more samples may join it. */
static void reopen_last_row(struct trace *trace)
{
    trace->stored = trace->count - (trace->count > 0);
    for (size_t i = 0; i < 2 * trace->own_count && trace->count > 0; i++)
        if (*column_at(trace, i))
            FLOAT_AT(recent_row(trace, 1), trace->own[i / 2]->cells[i % 2] - 1) =
                (*column_at(trace, i))[trace->stored];
}

static void add_to_means(floats *means, const floats *values, size_t vectors, size_t count)
{
    for (size_t i = 0; i < vectors; i++) {
        floats mean = means[i], value = values[i];
        floats moved = floats_pick(floats_exist(mean), mean + (value - mean) / (float)count, value);
        means[i] = floats_pick(floats_exist(value), moved, mean);
    }
}

void trace_add_sample(struct trace *trace, double time)
{
    size_t vectors = floats_for(trace->cells_a_row), capacity = trace->capacity;
    if (trace->count > 0 && share_bucket(trace, trace->times[trace->count - 1], time)) {
        trace->merged++;
        if (vectors > 0)
            add_to_means(recent_row(trace, trace->count - trace->stored), trace->recent, vectors,
                         trace->merged);
        return;
    }
    if (vectors > 0 && trace->count - trace->stored >= RECENT_ROWS)
        store_recent_rows(trace);
    RESERVE(trace->times, trace->capacity, trace->count + 1);
    for (size_t i = 0; trace->capacity > capacity && i < 2 * trace->own_count; i++)
        if (*column_at(trace, i))
            RESIZE(*column_at(trace, i), trace->capacity);
    trace->times[trace->count++] = time;
    trace->merged = 1;
    if (vectors > 0)
        memcpy(recent_row(trace, trace->count - trace->stored), trace->recent,
               vectors * sizeof(floats));
}

static struct traced_series *add_series(struct trace *trace, size_t metric)
{
    if (metric >= trace->width)
        RESIZE(trace->series, metric + 1);
    while (trace->width <= metric)
        trace->series[trace->width++] = &no_series;
    if (trace->series[metric] == &no_series) {
        RESIZE(trace->own, trace->own_count + 1);
        trace->own[trace->own_count++] = trace->series[metric] = NEW(struct traced_series, 1);
    }
    return trace->series[metric];
}

uint32_t trace_add_column(struct trace *trace, size_t metric, bool is_rate)
{
    struct traced_series *series = add_series(trace, metric);
    if (trace->recent)
        store_recent_rows(trace);
    float *column = *(is_rate ? &series->rates : &series->values) = NEW(float, trace->capacity + 1);
    for (size_t i = 0; i < trace->count; i++)
        column[i] = NAN;
    if (trace->cells_a_row % FLOAT_LANES == 0) {
        size_t vectors = floats_for(trace->cells_a_row + 1);
        RESIZE(trace->recent, (1 + RECENT_ROWS) * vectors);
        trace->recent[vectors - 1] = floats_of(NAN);
    }
    series->cells[is_rate] = ++trace->cells_a_row;
    if (trace->count > 0)
        recent_row(trace, 1)[floats_for(trace->cells_a_row) - 1] = floats_of(NAN);
    reopen_last_row(trace);
    return (uint32_t)trace->cells_a_row;
}

void trace_clear_values(struct trace *trace)
{
    for (size_t i = 0; i < floats_for(trace->cells_a_row); i++)
        trace->recent[i] = floats_of(NAN);
}

static double median_spacing(const struct trace *trace)
{
    if (trace->count < 2)
        return 1;
    double *spacings = NEW(double, trace->count - 1);
    for (size_t i = 1; i < trace->count; i++)
        spacings[i - 1] = fabs(trace->times[i] - trace->times[i - 1]);
    double spacing = median(spacings, trace->count - 1, MEDIAN_LOW);
    free(spacings);
    return fmax(spacing, 1e-3);
}

/* `places` has each row's place in its bucket, from 1. */
static void merge_rows(float *column, const float *places, size_t count)
{
    float mean = NAN, *to = column;
    for (size_t row = 0; row < count; row++) {
        float value = column[row];
        to += row > 0 && places[row] == 1;
        if (places[row] == 1 || isnan(mean))
            mean = value;
        else if (value != mean && !isnan(value))
            mean += (value - mean) / places[row];
        *to = mean;
    }
}

void trace_coarsen(struct trace *trace)
{
    store_recent_rows(trace);
    trace->bucket = 2 * fmax(trace->bucket, median_spacing(trace));
    float *places = NEW(float, trace->count);
    size_t kept = 0;
    for (size_t row = 0; row < trace->count; row++) {
        bool merges = kept > 0 && share_bucket(trace, trace->times[kept - 1], trace->times[row]);
        trace->merged = merges ? trace->merged + 1 : 1;
        places[row] = (float)trace->merged;
        if (!merges)
            trace->times[kept++] = trace->times[row];
    }
    for (size_t i = 0; i < 2 * trace->own_count; i++)
        if (*column_at(trace, i))
            merge_rows(*column_at(trace, i), places, trace->count);
    free(places);
    trace->count = kept;
    reopen_last_row(trace);
}

struct timed_row {
    double time; /* first, for compare_doubles */
    size_t row;
};

static void sort_rows(struct trace *trace)
{
    struct timed_row *order = NEW(struct timed_row, trace->count);
    for (size_t row = 0; row < trace->count; row++)
        order[row] = (struct timed_row){trace->times[row], row};
    qsort(order, trace->count, sizeof *order, compare_doubles);
    for (size_t i = 0; i < 2 * trace->own_count; i++) {
        float **column = column_at(trace, i);
        if (!*column)
            continue;
        float *sorted = NEW(float, trace->capacity);
        for (size_t row = 0; row < trace->count; row++)
            sorted[row] = (*column)[order[row].row];
        free(*column);
        *column = sorted;
    }
    for (size_t row = 0; row < trace->count; row++)
        trace->times[row] = order[row].time;
    free(order);
}

void trace_finish(struct trace *trace)
{
    if (trace->recent)
        store_recent_rows(trace);
    size_t row = 1;
    while (row < trace->count && trace->times[row - 1] <= trace->times[row])
        row++;
    if (row < trace->count)
        sort_rows(trace);
    trace->period = median_spacing(trace);
}

void trace_free(struct trace *trace)
{
    for (size_t i = 0; i < 2 * trace->own_count; i++)
        free(*column_at(trace, i));
    for (size_t i = 0; i < trace->own_count; i++)
        free(trace->own[i]);
    free(trace->own);
    free(trace->series);
    free(trace->times);
    free(trace->recent);
}

struct rows trace_rows(const struct trace *trace, struct span span)
{
    size_t first = count_below(trace->times, trace->count, span.start);
    return (struct rows){first, max_size(first, count_below(trace->times, trace->count, span.end))};
}

struct span trace_span(const struct trace *trace)
{
    return (struct span){trace->times[0], trace->times[trace->count - 1] + trace->period};
}
