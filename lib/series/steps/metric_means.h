/* The mean of each numeric column over a step. Counters become rates: those that the table of
 * metrics knows, and those whose values show that they are. */
#pragma once

#include "base/running_mean.h"
#include "series/steps/changing_cells.h"
#include "signal/counters.h"
#include "signal/metric_history.h"
#include "signal/metrics.h"
#include "signal/slot_table.h"

struct metric_kind {
    enum column_nature nature;
    enum size_unit size_unit;
};

/* Zeroed, but for the first two, at the start. */
struct metric_columns {
    /* Takes only what the table does not know, and a name that several sources have as one metric.
     */
    bool leaves_out_known;
    const char *left_out; /* a column's name, or NULL */
    struct slot_table table;
    uint64_t headers;
    struct metric_kind *kinds;
    struct metric_input *inputs; /* by slot */
    size_t input_count;
};

/* What has become of a metric since it was last asked. */
enum metric_change {
    METRIC_UNCHANGED,
    METRIC_REINTERPRETED,    /* a gauge turned out to be a counter, or the reverse */
    METRIC_STARTED_COUNTING, /* likewise a counter, which had mostly stood still */
    METRIC_REPLACED,         /* by a new one, as it had long been gone */
};

/* One metric of one node. */
struct metric_mean {
    struct metric_history history;
    struct trend trend;
    struct running_mean step;
    double steps_a_unit; /* 10 if every value so far has had at most one decimal, and so on */
    size_t change;       /* an enum metric_change */
    bool follows_trend;
    size_t counted; /* for catch_up_with */
};

/* Zeroed means empty. */
struct metric_means {
    struct metric_mean *items;
    size_t count;
    struct changing_cells changing;
    struct sample_clock clock;
    uint64_t header; /* of its latest row */
};

/* Returns the metric's number, which is the same under every header. */
size_t metric_columns_add(struct metric_columns *columns, const char *name, double now);
/* `now` is as for slot_table_take. */
void metric_columns_bind(struct metric_columns *columns, const struct schema *schema, double now);
void metric_columns_free(struct metric_columns *columns);

/* Makes room for this many metrics. */
void metric_means_grow(struct metric_means *means, size_t count);
/* Adds a row of the bound schema, which comes `spacing` after the node's last. */
void metric_means_add(struct metric_means *means, const struct metric_columns *columns,
                      const struct row *row, double time, double spacing);
/* Brings the metrics that have stood still up to date. Call it before reading any of them. */
void metric_means_settle(struct metric_means *means);
/* Forgets the latest values, as the node's time has stepped back. */
void metric_means_restart(struct metric_means *means);
void metric_means_free(struct metric_means *means);

/* Raises `steps_a_unit` by powers of ten until it counts the value's last digit. */
static inline void follow_digits(double *steps_a_unit, double value)
{
    if (!(fabs(value) < 0x1p52) || value == (double)(int64_t)value)
        return;
    for (; *steps_a_unit < 1e9; *steps_a_unit *= 10) {
        double steps = value * *steps_a_unit;
        if (!(fabs(steps - rint(steps)) > 1e-6 * fmin(fabs(steps), 100)))
            return;
    }
}

/* Returns what a change of 1 in the last digit of its column amounts to. */
static inline double metric_mean_resolution(const struct metric_mean *mean, double period)
{
    return 1 / (mean->trend.is_counter && period > 0 ? mean->steps_a_unit * period
                                                     : mean->steps_a_unit);
}

/* Returns whether it has only risen so far, but too few times to be called a counter. */
bool metric_mean_may_be_counter(const struct metric_mean *mean);
