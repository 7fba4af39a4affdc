#include "detect/baseline/learning.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/quantile.h"
#include "base/rng.h"
#include "base/sort.h"

enum { LEAST_VALUES = 8, LEAST_DAILY_VALUES = 24, HELD_REFERENCES = 32 };

/* A scale's width is the usual range, which leaves out this share at each end, plus a share of the
 * extremes beyond it. So that only a change that matters counts, a share of the level and some
 * steps of the last digit are added. */
static const double trimmed_share = 0.02, share_of_extremes = 0.1;
static const double share_of_level = 0.2, last_digits = 6;

/* A reference's `usable_from` while its episode lasts, and if that is not accepted. */
#define HELD NAN
#define DROPPED INFINITY

void baseline_widen(struct baseline *baseline, size_t width)
{
    size_t before = baseline->references.width;
    if (width <= before)
        return;
    RESIZE(baseline->metrics, floats_for(width));
    for (size_t i = before; i < floats_for(width) * FLOAT_LANES; i++)
        tracked_metrics_clear(&baseline->metrics[i / FLOAT_LANES], i % FLOAT_LANES);
    references_widen(&baseline->references, width);
}

void baseline_reset_metric(struct baseline *baseline, size_t metric, float value)
{
    tracked_metrics_clear(&baseline->metrics[metric / FLOAT_LANES], metric % FLOAT_LANES);
    references_fill(&baseline->references, metric, value);
    baseline->next_refit = 0;
}

void baseline_forget_metric(struct baseline *baseline, size_t metric)
{
    tracked_metrics_clear(&baseline->metrics[metric / FLOAT_LANES], metric % FLOAT_LANES);
    references_fill(&baseline->references, metric, NAN);
    baseline->references.scales[metric / FLOAT_LANES].inverse_width[metric % FLOAT_LANES] = 0;
}

void baseline_free(struct baseline *baseline)
{
    references_free(&baseline->references);
    habits_free(&baseline->habits);
    free(baseline->metrics);
}

static void fit_scale(struct baseline *baseline, size_t number, double resolution)
{
    const struct tracked_metrics *metrics = &baseline->metrics[number / FLOAT_LANES];
    struct scale *scale = &baseline->references.scales[number / FLOAT_LANES];
    size_t lane = number % FLOAT_LANES;
    double values[2 * MOST_REFERENCES];
    size_t count =
        references_column(&baseline->references, number, baseline_reference_age(baseline), values);
    scale->center[lane] = scale->inverse_width[lane] = scale->low[lane] = scale->high[lane] = 0;
    if (count < LEAST_VALUES)
        return;
    sort_doubles(values, values + count, count);
    size_t trimmed = max_size((size_t)(trimmed_share * (double)count), 1);
    double center = sorted_median(values, count, MEDIAN_LOW);
    double low = values[trimmed], high = values[count - 1 - trimmed];
    double extremes =
        extreme_beyond(&metrics->highs, lane, high) + extreme_beyond(&metrics->lows, lane, -low);
    double width = high - low + share_of_extremes * extremes + share_of_level * fabs(center) +
                   last_digits * resolution;
    scale->center[lane] = (float)center;
    scale->inverse_width[lane] = (float)(1 / fmax(width, 1e-12));
    scale->low[lane] = (float)low;
    scale->high[lane] = (float)high;
}

static void widen_daily_range(struct baseline *baseline, size_t part, const floats *values,
                              bool is_first)
{
    for (size_t i = 0; i < floats_for(baseline->references.width); i++) {
        floats *range = baseline->metrics[i].daily + 2 * part;
        float_bits is_kept = is_first ? (float_bits){0} : floats_exist(range[0]);
        range[0] = floats_pick(is_kept, floats_min(values[i], range[0]), values[i]);
        range[1] = floats_pick(is_kept, floats_max(values[i], range[1]), values[i]);
    }
}

/* A reference counts for its own part of the day and for the nearer of the two beside it. */
static void fit_daily_ranges(struct baseline *baseline)
{
    const struct references *references = &baseline->references;
    size_t counts[DAY_PARTS] = {0};
    double age = baseline_reference_age(baseline);
    for (size_t slot = 0; slot < references->count; slot++) {
        size_t first = day_part_of(references->hours[slot] + 24 - 12.0F / DAY_PARTS);
        for (size_t k = 0; k < 2 && references->usable_from[slot] <= age; k++) {
            size_t part = (first + k) % DAY_PARTS;
            widen_daily_range(baseline, part, references_row(references, slot), !counts[part]++);
        }
    }
    for (size_t bound = 0; bound < DAILY_BOUNDS; bound++)
        for (size_t i = 0; i < floats_for(references->width); i++)
            if (counts[bound / 2] < LEAST_DAILY_VALUES)
                baseline->metrics[i].daily[bound] = floats_of(NAN);
}

/* It is due when the baseline has grown by half, and then once a day. */
void baseline_refit(struct baseline *baseline, const struct observation *step)
{
    if (!baseline_refit_is_due(baseline))
        return;
    for (size_t i = 0; i < step->width; i++)
        fit_scale(baseline, i, FLOAT_AT(step->resolutions, i));
    references_encode(&baseline->references);
    if (baseline->age > 2 * DAY_SECONDS)
        fit_daily_ranges(baseline);
    double steps = fmin((double)baseline->steps / 2, DAY_SECONDS / step->length);
    baseline->next_refit = baseline->steps + (size_t)fmax(steps, LEAST_VALUES);
}

static size_t slot_to_replace(const struct references *references, struct rng *rng)
{
    if (references->count < MOST_REFERENCES)
        return references->count;
    for (size_t slot = 0; slot < references->count; slot++)
        if (references->usable_from[slot] == DROPPED)
            return slot;
    return rng_below(rng, MOST_REFERENCES);
}

/* The references are a random sample in which a step stays for about a week. A new one counts only
 * after a while, so that a fault cannot be its own neighbour. */
static void sample_step(struct baseline *baseline, const struct observation *step,
                        double accept_after)
{
    struct rng rng = rng_for(0, baseline->steps);
    double usable_from = HELD;
    if (baseline_is_in_episode(baseline)) {
        if (baseline->age < baseline->next_held)
            return;
        baseline->next_held = baseline->age + accept_after / HELD_REFERENCES;
    } else {
        double span = fmin(baseline->age + step->length, WEEK_SECONDS);
        if (rng_below(&rng, 1 << 30) * span >= 0x1p30 * MOST_REFERENCES * step->length)
            return;
        usable_from = baseline->age + fmin(baseline->age / 4, 4 * HOUR_SECONDS);
    }
    references_put(&baseline->references, slot_to_replace(&baseline->references, &rng),
                   step->values, step->hour, usable_from);
}

void baseline_release_held(struct baseline *baseline, bool is_accepted)
{
    struct references *references = &baseline->references;
    for (size_t slot = 0; slot < references->count; slot++)
        if (isnan(references->usable_from[slot]))
            references_set_usable_from(references, slot, is_accepted ? baseline->age : DROPPED);
}

/* An episode lies within one block, so that it is one peak however long it lasts. */
static void track_extremes(struct baseline *baseline, const struct observation *step)
{
    bool ends_block =
        !baseline_is_in_episode(baseline) &&
        baseline->age - baseline->block_start >= fmin(baseline->age / 8, 2 * HOUR_SECONDS);
    bool ends_week = ends_block && baseline->age - baseline->week_start >= WEEK_SECONDS;
    for (size_t i = 0; i < floats_for(step->width); i++) {
        struct tracked_metrics *metrics = &baseline->metrics[i];
        extreme_add(&metrics->highs, step->values[i]);
        extreme_add(&metrics->lows, -step->values[i]);
        if (ends_block) {
            extreme_end_block(&metrics->highs);
            extreme_end_block(&metrics->lows);
        }
        if (ends_week) {
            extreme_end_week(&metrics->highs);
            extreme_end_week(&metrics->lows);
        }
    }
    baseline->block_start = ends_block ? baseline->age : baseline->block_start;
    baseline->week_start = ends_week ? baseline->age : baseline->week_start;
}

/* An anchor covers at least a day, or a daily cycle would be a drift. It is up to six days old. */
static void move_anchors(struct baseline *baseline)
{
    for (size_t i = 0; i < floats_for(baseline->references.width); i++) {
        const struct scale *scale = &baseline->references.scales[i];
        struct tracked_metrics *metrics = &baseline->metrics[i];
        struct anchor now = {scale->low, scale->high, scale->inverse_width};
        const struct anchor *next = &metrics->next_anchor;
        float_bits has_next = next->inverse_width > 0;
        metrics->anchor = (struct anchor){
            floats_pick(has_next, next->low, now.low), floats_pick(has_next, next->high, now.high),
            floats_pick(has_next, next->inverse_width, now.inverse_width)};
        metrics->next_anchor = now;
    }
    baseline->next_anchoring = baseline->age + fmin(baseline->age, 3 * DAY_SECONDS);
}

void baseline_learn(struct baseline *baseline, const struct observation *step, double accept_after)
{
    sample_step(baseline, step, accept_after);
    baseline->steps++;
    baseline->age += step->length;
    track_extremes(baseline, step);
    if (baseline->verdict == IS_USUAL &&
        baseline->age >= fmax(baseline->next_anchoring, 1.2 * DAY_SECONDS))
        move_anchors(baseline);
}
