#include "signal/expression/history.h"

static void cut_buckets(struct history *history, const struct operation *function, double step)
{
    double steps = fmin(fmax(round(function->number / step), 1), INT32_MAX);
    double least = is_trend(function->code) ? MIN_TREND_STEPS : 1;
    history->steps_a_bucket = (uint32_t)ceil(steps / MAX_BUCKETS);
    history->length = (uint32_t)fmax(round(steps / history->steps_a_bucket), least);
    /* An extreme does not depend on when it was seen, so it outlasts a change of the step. */
    bool keeps = history->step > 0 && (function->code == OP_MIN || function->code == OP_MAX);
    double kept = NAN;
    for (size_t i = 0; i < COUNT_OF(history->values); i++) {
        if (keeps)
            kept = (function->code == OP_MIN ? fmin : fmax)(kept, history->values[i]);
        history->values[i] = NAN;
    }
    history->values[0] = kept;
    history->weight = keeps;
    history->trend = 0;
    history->step = step;
}

static void shift(struct history *history, uint64_t by)
{
    for (size_t i = COUNT_OF(history->values); i-- > 0;)
        history->values[i] = i >= by && i <= history->length + 1 ? history->values[i - by] : NAN;
    history->weight = 0;
}

/* The rise a second from the oldest of length + 1 values to the newest. */
static double slope_of(const double *values, size_t length, double width)
{
    return (values[0] - values[length]) / ((double)length * width);
}

/* The least rise a second over any fifth of the span. A step, or a ramp that has levelled off, has
 * a flat fifth, and a leak has none. */
static double growth_of(const double *values, size_t length, double width)
{
    size_t lag = max_size(length / 5, 1), known = 0;
    double least = INFINITY;
    for (size_t i = 0; i + lag <= length; i++) {
        double rise = values[i] - values[i + lag];
        known += !isnan(rise);
        least = rise < least ? rise : least;
    }
    bool is_covered = !isnan(values[length]) && 2 * known > length;
    return is_covered ? least / ((double)lag * width) : NAN;
}

static double trend_of(const struct history *history, enum opcode code, size_t newest)
{
    double width = history->step * history->steps_a_bucket;
    double trend =
        (code == OP_SLOPE ? slope_of : growth_of)(history->values + newest, history->length, width);
    return isnan(trend) ? 0 : trend;
}

struct reading history_early_reading(const struct history *history)
{
    /* A trend of long buckets leaves out the open one. The rise may have begun in its first fifth.
     */
    size_t age = (history->steps_a_bucket > 1) + history->length - max_size(history->length / 5, 1);
    double bucket = (double)history->bucket - (double)age;
    return (struct reading){(bucket + 0.5) * history->step * history->steps_a_bucket,
                            history->values[age]};
}

static double summarise(const struct history *history, enum opcode code)
{
    double result = history->values[0], count = 1;
    for (size_t i = 1; i < history->length; i++) {
        double value = history->values[i];
        if (isnan(value))
            continue;
        count++;
        result = code == OP_MEAN                        ? result + value
                 : (value < result) == (code == OP_MIN) ? value
                                                        : result;
    }
    return code == OP_MEAN ? result / count : result;
}

static double previous_value(struct history *history, double value)
{
    double previous = history->step > 0 ? history->values[0] : value;
    history->values[0] = value;
    history->step = 1;
    return previous;
}

double history_advance(struct history *history, const struct operation *function, double value,
                       double time, double step)
{
    enum opcode code = function->code;
    if (code == OP_PREVIOUS)
        return previous_value(history, value);
    if (code == OP_LASTED)
        return history->values[0] = value != 0 ? history->values[0] + step : 0;
    bool is_new = step != history->step;
    if (is_new)
        cut_buckets(history, function, step);
    int64_t bucket = (int64_t)floor((time / step + 0.5) / history->steps_a_bucket);
    if (!is_new && bucket != history->bucket) {
        shift(history, (uint64_t)(bucket - history->bucket));
        if (is_trend(code) && history->steps_a_bucket > 1)
            history->trend = trend_of(history, code, 1);
    }
    history->bucket = bucket;

    double *newest = &history->values[0];
    if (++history->weight == 1)
        *newest = value;
    else if (code == OP_MIN || code == OP_MAX)
        *newest = (code == OP_MIN ? fmin : fmax)(*newest, value);
    else
        *newest += (value - *newest) / history->weight;

    if (!is_trend(code))
        return summarise(history, code);
    return history->steps_a_bucket > 1 ? history->trend : trend_of(history, code, 0);
}
