/* A node's signals and metrics over its whole log, in memory. */
#pragma once

#include "base/floats.h"
#include "base/names.h"
#include "detect/anomaly/deviation.h"
#include "frame/keys.h"
#include "signal/quantities.h"

enum metric_class {
    METRIC_SIGNAL,
    METRIC_KNOWN,   /* a column of a collector that the table of metrics knows */
    METRIC_UNKNOWN, /* any other column */
};

struct traced_metric {
    enum metric_class class;
    const struct quantity *signal; /* NULL for a column */
    size_t source;                 /* of a column, among the table's sources */
    const char *alias;             /* to show in place of its name, or NULL */
};

/* The metrics of all nodes. The first are the quantities, by their numbers. Zeroed means empty. */
struct metric_table {
    struct names names, sources;
    struct traced_metric *items;
    size_t *known_columns; /* how many each source has */
};

struct traced_series {
    float *values; /* one for each row of the trace; NULL if the node never has the metric */
    float *rates;  /* only while it is open whether the column is a counter */
    struct metric_unit unit;
    double least_change; /* that a person would notice, whatever the level */
    double least_share;  /* and the share of the level that it must be too */
    bool is_steady;      /* it has changed its value twice at most */
    size_t cells[2];     /* of those two arrays in a recent row, plus 1; 0 until they exist */
};

/* Zeroed means empty. */
struct trace {
    double *times;
    size_t count, capacity;
    struct traced_series **series; /* by metric; those that it never had share a zeroed one */
    struct traced_series **own;    /* the others */
    size_t width, own_count;
    size_t cells_a_row;
    /* The coming sample, and then the rows from `stored` on, which are not yet in their series. */
    floats *recent;
    size_t stored;
    double bucket; /* a row is the mean of the samples in this many seconds; 0 for one sample */
    size_t merged; /* samples in the last row */
    double period; /* set by trace_finish */
};

struct rows {
    size_t first, end;
};

/* Returns its number, and adds it if it is new. */
size_t metric_table_add(struct metric_table *table, const char *name, struct traced_metric metric);
/* Returns the name that it has in rows. */
const char *metric_name(const struct metric_table *table, size_t metric);
/* Returns the name by which people know the metric. */
const char *metric_label(const struct metric_table *table, size_t metric);
void metric_table_free(struct metric_table *table);

/* Gives a metric's `values` or `rates` a cell in the coming sample, and returns its number plus 1.
 */
uint32_t trace_add_column(struct trace *trace, size_t metric, bool is_rate);

/* Gives one of those a value, which holds for each sample until it gets another. The caller keeps
 * its `cell`, which is 0 at first. */
static inline void trace_put(struct trace *trace, size_t metric, bool is_rate, uint32_t *cell,
                             double value)
{
    /* The difference of two values must fit in a float too. */
    bool fits = fabs(value) < 1e37;
    if (!*cell && fits)
        *cell = trace_add_column(trace, metric, is_rate);
    if (*cell)
        ((float *)trace->recent)[*cell - 1] = fits ? (float)value : NAN;
}

/* Makes every value missing. */
void trace_clear_values(struct trace *trace);
/* Adds a sample of the values that hold. The series are complete only after trace_finish. */
void trace_add_sample(struct trace *trace, double time);
/* Halves the rows, to bound the memory. */
void trace_coarsen(struct trace *trace);
/* Puts the rows in order of time, and finds their period. */
void trace_finish(struct trace *trace);
void trace_free(struct trace *trace);

/* Returns NULL if the node does not have the metric, which may be NOT_FOUND. */
static inline const float *trace_values(const struct trace *trace, size_t metric)
{
    return metric < trace->width ? trace->series[metric]->values : NULL;
}

/* Returns the rows from the span's start to before its end. */
struct rows trace_rows(const struct trace *trace, struct span span);
/* A row stands for the period that it starts. The trace must have one. */
struct span trace_span(const struct trace *trace);
