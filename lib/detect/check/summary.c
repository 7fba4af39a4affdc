#include "detect/check/summary.h"

static const struct operation *operation_at(const struct summary_step *step, size_t place)
{
    return &step->values->plan->program->operations[step->sentence->deferred[place]];
}

static struct reading early_reading(const struct summary_step *step, uint32_t operand,
                                    double trend_span)
{
    const struct expression_program *program = step->values->plan->program;
    for (size_t i = operand; i < program->count; i++) {
        const struct operation *op = &program->operations[i];
        if (is_trend(op->code) && op->left == operand && op->number == trend_span)
            return evaluator_early_reading(step->values, (uint32_t)i, step->device);
    }
    return (struct reading){NAN, NAN};
}

struct summary *summaries_start(const struct summary_step *step, double trend_span)
{
    size_t count = step->sentence->deferred_count;
    struct summary *summaries = count ? NEW(struct summary, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const struct operation *op = operation_at(step, i);
        summaries[i].first = summaries[i].high = (struct reading){NAN, NAN};
        if (op->code == OP_RATE)
            summaries[i].first = early_reading(step, op->left, trend_span);
    }
    return summaries;
}

/* The noise on a plateau makes new highs too, which would dilute the rate. */
static bool goes_on_rising(const struct summary *summary, struct reading now)
{
    double rise = now.value - summary->high.value, rate = summary_rate(summary);
    if (!(rate > 0))
        return !(rise <= 0);
    return rise > rate * (now.time - summary->high.time) / 2 ||
           rise > (summary->high.value - summary->first.value) / 10;
}

void summaries_advance(struct summary *summaries, const struct summary_step *step)
{
    for (size_t i = 0; i < step->sentence->deferred_count; i++) {
        const struct operation *op = operation_at(step, i);
        struct summary *summary = &summaries[i];
        struct reading now = {step->middle, *evaluator_value(step->values, op->left, step->device)};
        if (!is_summary(op->code) || isnan(now.value))
            continue;
        /* A rate is of a rise, so it starts from no value above the present one. */
        if (op->code == OP_RATE && !(summary->first.value < now.value) &&
            !(summary_rate(summary) > 0))
            summary->first = summary->high = now;
        if (op->code == OP_RATE ? goes_on_rising(summary, now)
                                : !(now.value <= summary->high.value))
            summary->high = now;
        summary->sum += now.value * step->length;
        summary->seconds += step->length;
    }
}

void summaries_evaluate(const struct summary *summaries, const struct summary_step *step)
{
    for (size_t i = 0; i < step->sentence->deferred_count; i++) {
        uint32_t operation = step->sentence->deferred[i];
        enum opcode code = operation_at(step, i)->code;
        const struct summary *summary = &summaries[i];
        if (!is_summary(code))
            evaluator_run_deferred(step->values, operation, step->device);
        else
            *evaluator_value(step->values, operation, step->device) =
                code == OP_RATE   ? summary_rate(summary)
                : code == OP_PEAK ? summary->high.value
                                  : summary->sum / summary->seconds;
    }
}

size_t summaries_find_rate(const struct sentence *sentence,
                           const struct expression_program *program)
{
    for (size_t i = 0; i < sentence->deferred_count; i++)
        if (program->operations[sentence->deferred[i]].code == OP_RATE)
            return i;
    return NOT_FOUND;
}
