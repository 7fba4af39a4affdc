#include "detect/baseline/explain.h"

#include "text/number.h"
#include "text/units.h"

enum { MOST_GROUPED = 64, SAID_GROUPS = 2, SAID_FOLLOWERS = 2 };

static const double least_correlation = 0.9;
/* A metric is large if it deviates by this share of the largest. */
static const double large_share = 1.0 / 3;

/* Where the metric's whole range would not show the deviation, the range is that of this time of
 * day, or else of the neighbours, which is what is usual beside the other metrics. */
static void set_usual_range(struct deviation *deviation, const struct baseline *baseline,
                            const struct observation *step)
{
    const struct references *references = &baseline->references;
    size_t metric = deviation->number;
    size_t lane = metric % FLOAT_LANES, part = day_part_of(step->hour);
    const struct tracked_metrics *tracked = &baseline->metrics[metric / FLOAT_LANES];
    const struct scale *scale = &references->scales[metric / FLOAT_LANES];
    bool drifts = deviation->kind == UPWARD_DRIFT || deviation->kind == DOWNWARD_DRIFT;
    deviation->low = drifts ? tracked->anchor.low[lane] : scale->low[lane];
    deviation->high = drifts ? tracked->anchor.high[lane] : scale->high[lane];
    bool is_shown = deviation->kind == RISE ? deviation->value > deviation->high
                                            : deviation->value < deviation->low;
    if (is_shown || (deviation->kind != RISE && deviation->kind != FALL))
        return;
    deviation->low = tracked->daily[2 * part][lane];
    deviation->high = tracked->daily[2 * part + 1][lane];
    if (deviation->value < deviation->low || deviation->value > deviation->high)
        return;
    deviation->low = deviation->high = NAN;
    for (size_t i = 0; i < step->neighbour_count; i++) {
        double value = FLOAT_AT(references_row(references, step->neighbours[i]), metric);
        deviation->low = fmin(deviation->low, value);
        deviation->high = fmax(deviation->high, value);
    }
}

static double direction_of(const struct deviation *deviation)
{
    return deviation->kind == FALL || deviation->kind == DOWNWARD_DRIFT ? -1 : 1;
}

static bool moves_with(struct references *references, const struct deviation *deviation,
                       const struct deviation *leader)
{
    if (deviation->kind >= FREEZE || leader->kind >= FREEZE)
        return deviation->kind == leader->kind;
    return direction_of(deviation) * direction_of(leader) *
               references_correlation(references, deviation->number, leader->number) >=
           least_correlation;
}

static void group_deviations(struct explanation *explanation, struct references *references)
{
    struct deviation *all = explanation->deviations;
    size_t leaders = 0, end = min_size(explanation->count, MOST_GROUPED);
    for (size_t i = 0; i < end && all[i].size >= large_share * all[0].size; i++) {
        struct deviation deviation = all[i];
        size_t leader = 0;
        while (leader < leaders && !moves_with(references, &deviation, &all[leader]))
            leader++;
        if (leader < leaders) {
            all[i].leader = all[leader].number;
        } else {
            memmove(all + leaders + 1, all + leaders, (i - leaders) * sizeof *all);
            all[leaders++] = deviation;
        }
    }
}

void explain_step(struct explanation *explanation, const struct metric_columns *columns,
                  struct watched_node *node, const struct observation *step, size_t wanted)
{
    struct baseline *baseline = &node->baseline;
    RESERVE(explanation->deviations, explanation->capacity, step->width + 1);
    explanation->count = 0;
    for (size_t i = 0; i < step->width; i++)
        if (FLOAT_AT(step->sizes, i) > 0)
            explanation->deviations[explanation->count++] =
                (struct deviation){.number = i,
                                   .metric = columns->table.names.items[i],
                                   .unit = {columns->kinds[i].size_unit,
                                            .is_rate = node->means.items[i].trend.is_counter},
                                   .kind = FLOAT_AT(step->kinds, i),
                                   .size = FLOAT_AT(step->sizes, i),
                                   .value = FLOAT_AT(step->values, i),
                                   .leader = i};
    bool is_alarm = baseline->verdict == IS_ANOMALOUS || baseline->verdict == IS_ACCEPTED;
    size_t ranked = min_size(max_size(wanted, is_alarm ? MOST_GROUPED : 1), explanation->count);
    rank_deviations(explanation->deviations, explanation->count, ranked);
    if (is_alarm && (wanted || baseline->score > baseline->applied_threshold))
        group_deviations(explanation, &baseline->references);
    for (size_t i = 0; i < min_size(max_size(wanted, SAID_GROUPS), ranked); i++) {
        struct deviation *deviation = &explanation->deviations[i];
        set_usual_range(deviation, baseline, step);
        deviation->value = tidy_float(deviation->value);
        deviation->low = tidy_float(deviation->low);
        deviation->high = tidy_float(deviation->high);
    }
}

static void say_followers(struct explanation *explanation, size_t leader)
{
    size_t followers = 0;
    for (size_t i = 0; i < explanation->count; i++) {
        const struct deviation *deviation = &explanation->deviations[i];
        if (deviation->leader != leader || deviation->number == leader ||
            ++followers > SAID_FOLLOWERS)
            continue;
        buf_add_text(&explanation->sentence, followers == 1 ? ", with " : ", ");
        buf_add_text(&explanation->sentence, deviation->metric);
    }
    if (followers > SAID_FOLLOWERS)
        buf_add_format(&explanation->sentence, " and %zu more", followers - SAID_FOLLOWERS);
}

static void say_groups(struct explanation *explanation)
{
    const struct deviation *all = explanation->deviations;
    for (size_t i = 0; i < min_size(explanation->count, SAID_GROUPS); i++) {
        if (all[i].leader != all[i].number || all[i].size < large_share * all[0].size)
            break;
        buf_add_text(&explanation->sentence, i ? "; " : "");
        say_deviation(&explanation->sentence, &all[i], "usually");
        say_followers(explanation, all[i].number);
    }
}

const char *say_verdict(struct explanation *explanation, const struct baseline *baseline)
{
    struct buf *sentence = &explanation->sentence;
    sentence->length = 0;
    switch (baseline->verdict) {
    case IS_LEARNING:
        return "Learning what is usual";
    case IS_USUAL:
        return "Every metric is as usual";
    case IS_HABIT:
        return baseline->episode.is_scheduled
                   ? "Unusual, but so it was at this time on an earlier day"
                   : "Unusual, but so it has often been this week";
    case IS_ACCEPTED:
        buf_add_text(sentence, "Accepted as the new normal after ");
        add_rounded_duration(sentence, baseline->episode.end - baseline->episode.start);
        buf_add_text(sentence, ": ");
        break;
    default:
        if (baseline->score <= baseline->applied_threshold)
            return "Back to what is usual, but not yet for long";
    }
    say_groups(explanation);
    return buf_text(sentence);
}

void explanation_free(struct explanation *explanation)
{
    free(explanation->deviations);
    buf_free(&explanation->sentence);
}
