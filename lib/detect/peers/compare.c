#include "detect/peers/compare.h"

#include "base/quantile.h"

/* A node deviates by 1 at this many median absolute deviations, or steps of the last digit. */
static const double least_spreads = 6, least_digits = 2;
/* The smoothing reaches back over this many steps, or fewer if they would take too long. */
static const double smoothed_steps = 12, fewest_steps = 3, longest_seconds = 1200;
static const double threshold = 1, threshold_once_apart = 0.6, low_score = 0.25;

static struct peer_center center_of(double *values, size_t count)
{
    if (count < LEAST_PEERS)
        return (struct peer_center){NAN, NAN};
    double center = median(values, count, MEDIAN_MEAN);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - center);
    return (struct peer_center){center, median(values, count, MEDIAN_LOW)};
}

void comparison_start(struct comparison *comparison, const struct peer_value *const *nodes,
                      size_t count, size_t width)
{
    /* A node's values of this many metrics share a few lines of the cache. */
    enum { TILE = 16 };
    if (width > comparison->width) {
        RESIZE(comparison->centers, width);
        RESIZE(comparison->deviations, width);
        RESIZE(comparison->levels, width);
    }
    RESERVE(comparison->scratch, comparison->scratch_capacity, TILE * count);
    comparison->width = width;
    comparison->peers = count;
    for (size_t first = 0; first < width; first += TILE) {
        size_t known[TILE] = {0}, metrics = min_size(TILE, width - first);
        for (size_t node = 0; node < count; node++) {
            for (size_t i = 0; i < metrics; i++) {
                double value = nodes[node][first + i].value;
                comparison->scratch[i * count + known[i]] = value;
                known[i] += isfinite(value) != 0;
            }
        }
        for (size_t i = 0; i < metrics; i++)
            comparison->centers[first + i] = center_of(comparison->scratch + i * count, known[i]);
    }
}

/* Returns the difference from the median at which the value deviates by 1. */
static double tolerance(const struct peer_metric *metric, struct peer_center center,
                        struct peer_value own)
{
    double smaller = fabs(own.value) < fabs(center.median) ? fabs(own.value) : fabs(center.median);
    double matters = metric->least + metric->least_share * smaller + least_digits * own.resolution;
    return matters > least_spreads * center.spread ? matters : least_spreads * center.spread;
}

/* It stays below 2, so that no single step sets a node apart. */
static double bounded_deviation(double difference, double allowed)
{
    double size = fabs(difference);
    if (size == 0)
        return 0;
    return copysign(size <= allowed ? size / allowed : 2 - allowed / size, difference);
}

static struct deviation describe(const struct comparison *comparison, size_t number, double level,
                                 struct peer_value own)
{
    const struct peer_metric *metric = &comparison->metrics->items[number];
    struct peer_center center = comparison->centers[number];
    struct metric_unit unit = metric->unit;
    unit.is_rate = own.is_rate;
    /* Half of the peers lie within the spread of the median. */
    return (struct deviation){.number = metric->number,
                              .metric = metric->name,
                              .device = peer_value_device(comparison->metrics, number, own),
                              .unit = unit,
                              .kind = level < 0 ? FALL : RISE,
                              .size = fabs(level),
                              .value = own.value,
                              .low = center.median - center.spread,
                              .high = center.median + center.spread,
                              .leader = metric->number};
}

static const char *say_standing(struct comparison *comparison, const struct standing *standing,
                                size_t count)
{
    enum { SAID = 2 };
    struct buf *sentence = &comparison->sentence;
    const struct deviation *deviations = comparison->deviations;
    sentence->length = 0;
    if (!standing->is_apart) {
        buf_add_text(sentence, "Like its peers");
        buf_add_text(sentence, standing->score > 0 ? ", and least so in " : "");
        buf_add_text(sentence, standing->score > 0 ? deviations[0].metric : "");
        return buf_text(sentence);
    }
    for (size_t i = 0; i < min_size(count, SAID) && deviations[i].size > standing->threshold; i++) {
        buf_add_text(sentence, i ? "; " : "");
        say_deviation(sentence, &deviations[i], "its peers:");
    }
    return buf_text(sentence);
}

static void explain(struct anomaly_report *report, bool wants_sentence)
{
    struct comparison *comparison = report->source;
    size_t count = 0;
    /* Only what may be shown is described. */
    double least = comparison->reasons ? 0 : fmin(report->score, report->threshold);
    for (size_t i = 0; i < comparison->width; i++)
        if (fabs(comparison->levels[i]) >= least)
            comparison->deviations[count++] =
                describe(comparison, i, comparison->levels[i], comparison->values[i]);
    rank_deviations(comparison->deviations, count, max_size(comparison->reasons, 2));
    report->deviations = comparison->deviations;
    report->count = count;
    report->total = total_size(report->deviations, count);
    report->sentence =
        wants_sentence ? say_standing(comparison, comparison->standing, count) : NULL;
}

struct anomaly_report comparison_judge(struct comparison *comparison, struct standing *standing,
                                       const struct peer_value *values, struct span span)
{
    if (standing->count == 0)
        standing->since = span.start;
    if (standing->count < comparison->width)
        RESIZE(standing->levels, comparison->width);
    while (standing->count < comparison->width)
        standing->levels[standing->count++] = 0;
    double rate =
        1 / fmax(fmin(smoothed_steps, longest_seconds / (span.end - span.start)), fewest_steps);
    double score = -1;
    standing->threshold = standing->is_apart ? threshold_once_apart : threshold;
    for (size_t i = 0; i < comparison->width; i++) {
        struct peer_center center = comparison->centers[i];
        double difference = values[i].value - center.median;
        comparison->levels[i] = NAN;
        if (!isfinite(difference))
            continue;
        double allowed = tolerance(&comparison->metrics->items[i], center, values[i]);
        double level = standing->levels[i];
        level += rate * (bounded_deviation(difference, allowed) - level);
        standing->levels[i] = fabs(level) < 1e-9 ? 0 : (float)level;
        comparison->levels[i] = level;
        score = fabs(level) > score ? fabs(level) : score;
    }
    standing->score = fmax(score, 0);
    if (score < 0)
        return no_data_report("It has no metric that two of its peers have", NAN);
    standing->is_apart = standing->score > standing->threshold;
    standing->since = standing->score < low_score ? span.start : standing->since;
    comparison->standing = standing;
    comparison->values = values;
    return (struct anomaly_report){standing->is_apart ? VERDICT_ANOMALOUS : VERDICT_HEALTHY,
                                   standing->score,
                                   standing->threshold,
                                   standing->is_apart ? standing->since : NAN,
                                   .explain = explain,
                                   .source = comparison};
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->centers);
    free(comparison->scratch);
    free(comparison->deviations);
    free(comparison->levels);
    buf_free(&comparison->sentence);
}

void standing_free(struct standing *standing)
{
    free(standing->levels);
    *standing = (struct standing){0};
}
