/* tsfresh's features of the drift in a Langevin model, which fits the mean difference as a
 * polynomial of the sample's value. */
#include "feature/kernel/feature_table.h"
#include "feature/kernel/moments.h"
#include "feature/kernel/order_statistics.h"
#include "feature/kernel/polynomial.h"

/* Finds the edges of `count` quantile bins of all samples but the last. As in pandas' qcut, a
 * quantile that was rounded is moved up. Returns the lanes whose edges are all distinct. */
static mask quantile_edges(struct lanes *s, size_t count, vec *edges)
{
    size_t n = s->n - 1;
    const vec *sorted = series_sorted(s)->values;
    vec *levels = scratch_vectors(s, n);
    for (size_t i = 0; i < n; i++)
        levels[i] = pick(below(sorted[i], s->x[n]), sorted[i], sorted[i + 1]);
    mask distinct = at_most(levels[0], levels[n - 1]);
    for (size_t i = 0; i <= count && lane_set(distinct); i++) {
        double q = i == count ? 1 : (double)i * (1 / (double)count);
        edges[i] =
            quantile_of_sorted(levels, n, q * (double)count == (double)i ? q : nextafter(q, 1));
        if (i > 0 && count > 1)
            distinct &= below(edges[i - 1], edges[i]);
    }
    return distinct;
}

/* Computes each bin's mean value and mean difference. Its weight is 1, or 0 if it is empty. */
static void average_bins(struct lanes *s, const vec *edges, size_t count, mask wanted, vec *levels,
                         vec *mean_diffs, vec *weights)
{
    const vec *diffs = series_diffs(s)->values, origin = edges[0];
    for (size_t i = 0; i + 1 < s->n; i++) {
        vec level = s->x[i] - origin;
        tally bin = {0};
        for (size_t edge = 1; edge < count; edge++)
            bin = tally_if(bin, below(edges[edge], s->x[i]));
        FOR_LANES_IN(lane, wanted) {
            LANE(levels[LANE(bin, lane)], lane) += LANE(level, lane);
            LANE(mean_diffs[LANE(bin, lane)], lane) += LANE(diffs[i], lane);
            LANE(weights[LANE(bin, lane)], lane) += 1;
        }
    }
    for (size_t i = 0; i < count; i++) {
        vec size = greatest(weights[i], splat(1));
        levels[i] = levels[i] / size + origin;
        mean_diffs[i] /= size;
        weights[i] = least(weights[i], splat(1));
    }
}

/* The latest fit, which is cached because both features use it. */
struct drift {
    size_t degree, bin_count;
    vec coefficients[MAX_DEGREE + 1];
};

static const vec *drift_of(struct lanes *s, size_t degree, size_t bin_count)
{
    struct drift *drift = s->intermediates[HAS_DRIFT];
    if (drift && drift->degree == degree && drift->bin_count == bin_count)
        return drift->coefficients;
    drift = s->intermediates[HAS_DRIFT] = arena_take(&s->kept, sizeof *drift);
    *drift = (struct drift){.degree = degree, .bin_count = bin_count};
    vec *edges = scratch_vectors(s, bin_count + 1);
    mask defined = s->n > 1 ? quantile_edges(s, bin_count, edges) : no_lanes();
    if (lane_set(defined)) {
        vec *levels = memset(scratch_vectors(s, 3 * bin_count), 0, 3 * bin_count * sizeof(vec));
        vec *mean_diffs = levels + bin_count, *weights = mean_diffs + bin_count;
        average_bins(s, edges, bin_count, defined, levels, mean_diffs, weights);
        polynomial_fit(s, levels, mean_diffs, weights, bin_count, degree, drift->coefficients);
    }
    for (size_t i = 0; i <= degree; i++)
        drift->coefficients[i] = nan_if(unless(defined), drift->coefficients[i]);
    return drift->coefficients;
}

KERNEL(coefficient)
{
    size_t which = (size_t)arguments[0], degree = (size_t)arguments[1];
    return which <= degree ? drift_of(s, degree, (size_t)arguments[2])[degree - which] : splat(NAN);
}

KERNEL(fixed_point)
{
    size_t degree = (size_t)arguments[0];
    const vec *drift = drift_of(s, degree, (size_t)arguments[1]);
    return lane_set(unless(is_nan(drift[0]))) ? polynomial_rightmost_root(drift, degree)
                                              : splat(NAN);
}

#define DRIFT_PARAMETERS INTEGER_UP_TO("m", 1, MAX_DEGREE), INTEGER_UP_TO("r", 1, 2000)

const struct calculator langevin_features[] = {
    {"friedrich_coefficients",
     "that coefficient, from the highest, of the mean step as a polynomial of degree m in r "
     "quantiles' mean level",
     EFFICIENT,
     {INTEGER("coeff", 0), DRIFT_PARAMETERS},
     "coeff_{0..3}__m_3__r_30",
     SINGLE(coefficient)},
    {"max_langevin_fixed_point",
     "greatest real part of a root of Friedrich's polynomial",
     EFFICIENT,
     {DRIFT_PARAMETERS},
     "m_3__r_30",
     SINGLE(fixed_point)},
    {0},
};
