#include "signal/expression/history.h"

static void cut_buckets(struct history *history, const struct operation *function, double step)
{
    double steps = fmin(fmax(round(function->number / step), 1), INT32_MAX);
    double least = is_trend(function->code) ? MIN_TREND_STEPS : 1;
    history->steps_a_bucket = (uint32_t)ceil(steps / MAX_BUCKETS);
    /* An extreme does not depend on when it was seen, so it outlasts a change of the step. */
    bool keeps = history->step > 0 && (function->code == OP_MIN || function->code == OP_MAX);
    double kept = NAN;
    for (size_t i = 0; i < COUNT_OF(history->values); i++) {
        if (keeps && i <= history->length + 1)
            kept = (function->code == OP_MIN ? fmin : fmax)(kept, history->values[i]);
        history->values[i] = NAN;
    }
    history->length = (uint32_t)fmax(round(steps / history->steps_a_bucket), least);
    history->values[0] = kept;
    history->weight = keeps;
    history->trend = 0;
    history->step = step;
}

static inline void shift(struct history *history, uint64_t by)
{
    double *values = history->values;
    if (by == 1) {
        /* A move of a fixed size needs no call. */
        double moved[MAX_BUCKETS + 1];
        memcpy(moved, values, sizeof moved);
        memcpy(values + 1, moved, sizeof moved);
    }
    for (size_t i = COUNT_OF(history->values); by != 1 && i-- > 0;)
        values[i] = i >= by ? values[i - by] : NAN;
    history->weight = 0;
}

/* The rise a second from the oldest of length + 1 values to the newest. */
static inline double slope_of(const double *values, size_t length, double width)
{
    return (values[0] - values[length]) / ((double)length * width);
}

/* The least rise a second over any fifth of the span. A step, or a ramp that has levelled off, has
 * a flat fifth, and a leak has none. */
static inline double growth_of(const double *values, size_t length, double width)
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

static inline double trend_of(const struct history *history, enum opcode code, size_t newest)
{
    double width = history->step * history->steps_a_bucket;
    double trend =
        (code == OP_SLOPE ? slope_of : growth_of)(history->values + newest, history->length, width);
    return isnan(trend) ? 0 : trend;
}

static inline struct reading early_reading(const struct history *history)
{
    if (!(history->step > 0))
        return (struct reading){NAN, NAN};
    /* A trend of long buckets leaves out the open one. The rise may have begun in its first fifth.
     */
    size_t age = (history->steps_a_bucket > 1) + history->length - max_size(history->length / 5, 1);
    double bucket = (double)history->bucket - (double)age;
    return (struct reading){(bucket + 0.5) * history->step * history->steps_a_bucket,
                            history->values[age]};
}

static inline double summarise(const struct history *history, enum opcode code)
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

static int64_t bucket_of(const struct history *history, int64_t number)
{
    int64_t size = history->steps_a_bucket;
    return number / size - (number % size < 0);
}

static inline __attribute__((always_inline)) double advance(struct history *history,
                                                            const struct operation *function,
                                                            enum opcode code, double value,
                                                            const struct history_step *step)
{
    if (code == OP_PREVIOUS)
        return previous_value(history, value);
    if (code == OP_LASTED)
        return history->values[0] = value != 0 ? history->values[0] + step->length : 0;
    if (step->length != history->step) {
        cut_buckets(history, function, step->length);
        history->bucket = bucket_of(history, step->number);
    }
    uint64_t size = history->steps_a_bucket,
             into = (uint64_t)(step->number - history->bucket * (int64_t)size);
    if (into >= size) {
        int64_t by = into < 2 * size ? 1 : bucket_of(history, step->number) - history->bucket;
        shift(history, (uint64_t)by);
        history->bucket += by;
        if (is_trend(code) && size > 1)
            history->trend = trend_of(history, code, 1);
    }

    double *newest = &history->values[0];
    if (++history->weight == 1)
        *newest = value;
    else if (code == OP_MIN || code == OP_MAX)
        *newest = combine(code == OP_MIN ? COMBINE_MIN : COMBINE_MAX, *newest, value);
    else
        *newest += (value - *newest) / history->weight;

    if (!is_trend(code))
        return summarise(history, code);
    return history->steps_a_bucket > 1 ? history->trend : trend_of(history, code, 0);
}

static inline __attribute__((always_inline)) void advance_all(const struct operation *function,
                                                              enum opcode code, size_t slot,
                                                              const struct history_step *steps,
                                                              size_t count, const double *values,
                                                              double *results, size_t stride)
{
    for (size_t i = 0; i < count; i++) {
        struct history *history = &steps[i].histories[slot];
        results[i] =
            isnan(values[i]) ? NAN : advance(history, function, code, values[i], &steps[i]);
        if (!is_trend(code))
            continue;
        struct reading early = early_reading(history);
        results[stride + i] = early.time;
        results[2 * stride + i] = early.value;
    }
}

#define ADVANCE(code)                                                                              \
    case code:                                                                                     \
        advance_all(function, code, slot, steps, count, values, results, stride);                  \
        break

void histories_advance(const struct operation *function, size_t slot,
                       const struct history_step *steps, size_t count, const double *values,
                       double *results, size_t stride)
{
    switch (function->code) {
        ADVANCE(OP_MEAN);
        ADVANCE(OP_MIN);
        ADVANCE(OP_MAX);
        ADVANCE(OP_SLOPE);
        ADVANCE(OP_GROWTH);
        ADVANCE(OP_LASTED);
        ADVANCE(OP_PREVIOUS);
    default:
        break;
    }
}
