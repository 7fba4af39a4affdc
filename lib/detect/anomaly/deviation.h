/* How one metric departs from what is usual, and the words for that. */
#pragma once

#include "base/buf.h"
#include "base/cstring.h"
#include "signal/metrics.h"

enum deviation_kind { RISE, FALL, UPWARD_DRIFT, DOWNWARD_DRIFT, FREEZE, ABSENCE };

struct metric_unit {
    enum size_unit size;
    const char *name; /* a signal's, such as share or B/s; else NULL */
    bool is_rate;     /* the values are a counter's changes a second */
    bool is_growth;   /* they are those of an amount, and are said by the minute */
};

struct deviation {
    size_t number; /* of the metric */
    const char *metric;
    const char *device; /* that it is of, if the name does not say; or NULL */
    struct metric_unit unit;
    enum deviation_kind kind;
    double size;             /* what it adds to the score */
    double value, low, high; /* and the usual range */
    size_t
        leader; /* the number of a metric that it moves with and that deviates more, or its own */
};

/* Returns its name in the column featureN. */
const char *deviation_kind_name(enum deviation_kind kind);
/* Any other name gives RISE. */
enum deviation_kind deviation_kind_named(const char *name);
/* Puts the largest `wanted` first, the largest of them at the front. */
void rank_deviations(struct deviation *deviations, size_t count, size_t wanted);
double total_size(const struct deviation *deviations, size_t count);
void add_metric_amount(struct buf *to, double value, const struct metric_unit *unit);
/* Adds " (usually 1 to 2)". `usual` is the word in the brackets. */
void add_usual_range(struct buf *to, const char *usual, double low, double high,
                     const struct metric_unit *unit);
/* Adds a clause such as "load is up at 9 (usually 1 to 2)". */
void say_deviation(struct buf *to, const struct deviation *deviation, const char *usual);
