/* tsfresh's features of the drift in a Langevin model: the mean step, as a polynomial of the level.
 */
#include "feature/kernel/elementary.h"
#include "feature/kernel/families.h"
#include "feature/kernel/moments.h"
#include "feature/kernel/order.h"
#include "feature/kernel/polynomial.h"

/* Edges between `count` groups of equal size, of all samples but the last. As in pandas, a share
 * that was rounded is moved up. Returns the lanes where no two edges are the same. */
static mask find_edges(struct lanes *s, size_t count, vec *edges)
{
    size_t n = s->n - 1;
    const vec *sorted = series_sorted(s)->values;
    vec *levels = scratch_vectors(s, n);
    for (size_t i = 0; i < n; i++)
        levels[i] = pick(below(sorted[i], s->x[n]), sorted[i], sorted[i + 1]);
    mask distinct = at_most(levels[0], levels[n - 1]);
    for (size_t i = 0; i <= count && lane_set(distinct); i++) {
        double share = i == count ? 1 : (double)i * (1 / (double)count);
        edges[i] = quantile_of_sorted(
            levels, n, share * (double)count == (double)i ? share : nextafter(share, 1));
        if (i > 0 && count > 1)
            distinct &= below(edges[i - 1], edges[i]);
    }
    return distinct;
}

/* Gives each group's mean level and mean step, and 1 if it has any sample. */
static void average_groups(struct lanes *s, const vec *edges, size_t count, mask wanted,
                           vec *levels, vec *steps, vec *weights)
{
    const vec *changes = series_steps(s)->values, origin = edges[0];
    for (size_t i = 0; i + 1 < s->n; i++) {
        vec level = s->x[i] - origin;
        tally group = {0};
        for (size_t edge = 1; edge < count; edge++)
            group = tally_if(group, below(edges[edge], s->x[i]));
        FOR_LANES_IN(lane, wanted) {
            LANE(levels[LANE(group, lane)], lane) += LANE(level, lane);
            LANE(steps[LANE(group, lane)], lane) += LANE(changes[i], lane);
            LANE(weights[LANE(group, lane)], lane) += 1;
        }
    }
    for (size_t i = 0; i < count; i++) {
        vec size = greatest(weights[i], splat(1));
        levels[i] = levels[i] / size + origin;
        steps[i] /= size;
        weights[i] = least(weights[i], splat(1));
    }
}

/* The latest fit, which both features want. */
struct drift {
    size_t degree, groups;
    vec coefficients[MAX_DEGREE + 1];
};

static const vec *drift_of(struct lanes *s, size_t degree, size_t groups)
{
    struct drift *drift = s->intermediates[HAS_DRIFT];
    if (drift && drift->degree == degree && drift->groups == groups)
        return drift->coefficients;
    drift = s->intermediates[HAS_DRIFT] = arena_take(&s->kept, sizeof *drift);
    *drift = (struct drift){.degree = degree, .groups = groups};
    vec *edges = scratch_vectors(s, groups + 1);
    mask defined = s->n > 1 ? find_edges(s, groups, edges) : no_lanes();
    if (lane_set(defined)) {
        vec *levels = memset(scratch_vectors(s, 3 * groups), 0, 3 * groups * sizeof(vec));
        vec *steps = levels + groups, *weights = steps + groups;
        average_groups(s, edges, groups, defined, levels, steps, weights);
        polynomial_fit(s, levels, steps, weights, groups, degree, drift->coefficients);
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

#define DRIFT_PARAMETERS WHOLE_UP_TO("m", 1, MAX_DEGREE), WHOLE_UP_TO("r", 1, 2000)

const struct calculator langevin_features[] = {
    {"friedrich_coefficients",
     "that coefficient, from the highest, of the mean step as a polynomial of degree m in r "
     "quantiles' mean level",
     EFFICIENT,
     {WHOLE("coeff", 0), DRIFT_PARAMETERS},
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
