/* What a sentence says of a fault as a whole: the values of average(), peak() and rate(). */
#pragma once

#include "detect/check/sentence.h"

/* An alarm has one for each of its sentence's deferred operations. */
struct summary {
    struct reading first; /* of a rate */
    struct reading high;
    double sum, seconds;
};

/* The step of one device that the summaries are about. */
struct summary_step {
    const struct sentence *sentence;
    const struct evaluator *values;
    size_t device;
    double middle, length;
};

/* A rate starts from the history of a trend over `trend_span`. The caller frees the result, which
 * is NULL if the sentence has no summary. */
struct summary *summaries_start(const struct summary_step *step, double trend_span);
void summaries_advance(struct summary *summaries, const struct summary_step *step);
/* Sets the values of the sentence's deferred operations. */
void summaries_evaluate(const struct summary *summaries, const struct summary_step *step);
/* Returns the place of the sentence's first rate() among its summaries, or NOT_FOUND. */
size_t summaries_find_rate(const struct sentence *sentence,
                           const struct expression_program *program);

static inline double summary_rate(const struct summary *summary)
{
    double seconds = summary->high.time - summary->first.time;
    return seconds > 0 ? (summary->high.value - summary->first.value) / seconds : NAN;
}
