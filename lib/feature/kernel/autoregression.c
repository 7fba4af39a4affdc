/* tsfresh's regressions of a series on its own past, as statsmodels runs them. */
#include "base/mem.h"
#include "feature/kernel/elementary.h"
#include "feature/kernel/families.h"
#include "feature/kernel/least_squares.h"
#include "feature/kernel/moments.h"

enum result { STATISTIC, PVALUE, USED_LAG };
enum lag_rule { BY_AIC, BY_BIC, BY_T, LONGEST };

static const char *const results[] = {"\"teststat\"", "\"pvalue\"", "\"usedlag\"", NULL};
static const char *const lag_rules[] = {"\"AIC\"", "\"BIC\"", "\"t-stat\"", "\"None\"", NULL};

/* The pseudo-inverse drops what is this much smaller than the rest, in squares. At a high level
 * with little variation, that is the constant. */
static const double negligible = 1e-30;

/* Refits without the direction that is mostly the constant, where that is negligible. */
static void drop_negligible_constant(struct lanes *s, const struct fit *fit,
                                     const struct null_space *space, vec *weights)
{
    size_t count = fit->count;
    vec *direction = memset(scratch_vectors(s, count), 0, count * sizeof(vec)), largest = {0};
    direction[0] = splat(1);
    null_space_remove(space, direction);
    vec reach = direction[0];
    fit_solve_transposed(fit, direction);
    for (size_t j = 0; j < count; j++) {
        direction[j] = only(fit_has(fit, j), direction[j] / fit->sizes[j]);
        largest += j ? fit_row(fit, 0)[j] * fit_row(fit, 0)[j] * fit->sizes[0] : splat(0);
    }
    fit_solve(fit, direction);
    null_space_remove(space, direction);
    mask dropped = above(direction[0] * largest * negligible, splat(1)) & above(reach, splat(0.5));
    vec constant = {0};
    for (size_t j = 1; j < count; j++) {
        vec slope = direction[j] / direction[0];
        weights[j] = pick(dropped, weights[j] - slope * weights[0], weights[j]);
        constant -= slope * weights[j];
    }
    weights[0] = pick(dropped, constant, weights[0]);
}

static void ar_coefficients(struct lanes *s, const struct call *calls, size_t count, vec *out)
{
    size_t order = (size_t)calls->arguments[1];
    vec *weights = scratch_vectors(s, order + 1);
    if (s->n > 2 * order) {
        const vec **columns = arena_take(&s->scratch, (order + 2) * sizeof *columns);
        for (size_t lag = 0; lag <= order; lag++)
            columns[lag ? lag : order + 1] = s->x + order - lag;
        struct fit fit = fit_columns(s, splat(1), columns, order + 1, s->n - order);
        struct null_space space = fit_null_space(s, &fit);
        for (size_t j = 0; j <= order; j++)
            weights[j] = fit_row(&fit, j)[order + 1];
        fit_solve(&fit, weights);
        null_space_remove(&space, weights);
        null_space_remove(&space, weights);
        drop_negligible_constant(s, &fit, &space, weights);
    } else {
        for (size_t j = 0; j <= order; j++)
            weights[j] = splat(j < order ? NAN : 0); /* as tsfresh has it */
    }
    for (const struct call *call = calls; call < calls + count; call++)
        out[call->output] =
            call->arguments[0] <= (double)order ? weights[(size_t)call->arguments[0]] : splat(NAN);
}

/* statsmodels adds no constant if a column already is one. */
static vec wanted_constant(const vec *const *columns, size_t count, size_t rows)
{
    mask has_one = no_lanes();
    for (size_t k = 1; k < count; k++) {
        mask level = unequal(columns[k][0], splat(0));
        for (size_t i = 1; i < rows && lane_set(level); i++)
            level &= equal(columns[k][i], columns[k][0]);
        has_one |= level;
    }
    return one_if(unless(has_one));
}

/* Regresses each step on a constant, the level before it, and the `lags` steps before it. */
static struct fit fit_steps(struct lanes *s, size_t lags)
{
    size_t rows = s->n - 1 - lags, count = lags + 2;
    const vec **columns = arena_take(&s->scratch, (count + 1) * sizeof *columns);
    columns[1] = s->x + lags;
    for (size_t lag = 0; lag <= lags; lag++)
        columns[lag ? lag + 1 : count] = series_steps(s)->values + lags - lag;
    vec constant = wanted_constant(columns, count, rows);
    size_t mark = arena_mark(&s->scratch);
    struct fit fit = fit_columns(s, constant, columns, count, rows);

    /* The constant's own part is small where the level explains it. */
    vec mean = fit_row(&fit, 0)[1], level_size = mean * mean * (double)rows;
    mask dropped = below(fit.sizes[1], level_size * mean * mean * negligible) & fit_has(&fit, 1);
    if (!lane_set(dropped))
        return fit;
    arena_release(&s->scratch, mark);
    return fit_columns(s, only(unless(dropped), constant), columns, count, rows);
}

static vec choose_lags(struct lanes *s, enum lag_rule rule, size_t most)
{
    struct fit fit = fit_steps(s, most);
    double rows = (double)(s->n - 1 - most);
    /* In place of a penalty on the logarithm of what is left, a factor on that itself. */
    double per_column = rule == BY_AIC ? exp(2 / rows) : pow(rows, 1 / rows);
    vec penalty = splat(1), best = fit.left[1], lags = {0};
    vec rank = count_if(one_if(fit_has(&fit, 0)), fit_has(&fit, 1));
    for (size_t lag = 1; lag <= most; lag++) {
        mask adds = fit_has(&fit, lag + 1);
        vec left = fit.left[lag + 1];
        rank = count_if(rank, adds);
        penalty = pick(adds, penalty * per_column, penalty);
        vec squared_t = (fit.left[lag] - left) * (rows - rank) / left;
        mask better = rule == BY_T ? at_least(squared_t, splat(2.705543454095404))
                                   : below(left * penalty, best);
        best = pick(better, left * penalty, best);
        lags = pick(better, splat((double)lag), lags);
    }
    return lags;
}

/* The t statistic of the level's coefficient. */
static vec level_statistic(struct lanes *s, size_t lags)
{
    struct fit fit = fit_steps(s, lags);
    struct null_space space = fit_null_space(s, &fit);
    vec *level = memset(scratch_vectors(s, fit.count), 0, fit.count * sizeof(vec));
    level[1] = splat(1);
    null_space_remove(&space, level);
    fit_solve_transposed(&fit, level);
    vec coefficient = {0}, variance = {0};
    for (size_t j = 0; j < fit.count; j++) {
        coefficient += level[j] * fit_row(&fit, j)[fit.count];
        variance = add_if(variance, fit_has(&fit, j), level[j] * level[j] / fit.sizes[j]);
    }
    return coefficient /
           root(variance * fit.left[fit.count - 1] / ((double)(s->n - 1 - lags) - fit.rank));
}

/* MacKinnon's approximation (1994), for a regression with a constant. */
static double probability_of(double t)
{
    double z = t <= -1.61 ? 2.1659 + t * (1.4412 + t * 0.038269)
                          : 1.7339 + t * (0.93202 + t * (-0.12745 + t * -0.010368));
    return t > 2.74 ? 1 : t < -18.83 ? 0 : erfc(-z * M_SQRT1_2) / 2;
}

static void dickey_fuller(struct lanes *s, const struct call *calls, size_t count, vec *out)
{
    mask varies = below(series_extremes(s)->min, series_extremes(s)->max);
    if (s->n < 4 || !lane_set(varies)) {
        give_all(splat(NAN), calls, count, out);
        return;
    }
    enum lag_rule rule = (enum lag_rule)calls->arguments[1];
    size_t most = min_size((size_t)ceil(12 * pow((double)s->n / 100, 0.25)), s->n / 2 - 2);
    size_t mark = arena_mark(&s->scratch);
    vec values[] = {[USED_LAG] =
                        rule == LONGEST ? splat((double)most) : choose_lags(s, rule, most)};
    for (mask waiting = calls->arguments[0] == USED_LAG ? no_lanes() : varies; lane_set(waiting);) {
        double lags = LANE(values[USED_LAG], __builtin_ctz(lane_set(waiting)));
        mask these = equal(values[USED_LAG], splat(lags));
        arena_release(&s->scratch, mark);
        values[STATISTIC] = pick(these, level_statistic(s, (size_t)lags), values[STATISTIC]);
        waiting &= unless(these);
    }
    values[PVALUE] = each_lane(probability_of, values[STATISTIC]);
    for (const struct call *call = calls; call < calls + count; call++)
        out[call->output] = nan_if(unless(varies), values[(size_t)call->arguments[0]]);
}

const struct calculator autoregression_features[] = {
    {"ar_coefficient",
     "that coefficient of an autoregression of order k; 0 is the constant",
     EFFICIENT,
     {WHOLE("coeff", 0), WHOLE_UP_TO("k", 1, 1000)},
     "coeff_{0..10}__k_10",
     JOINT(1, ar_coefficients)},
    {"augmented_dickey_fuller",
     "a result of the test for a unit root, with a constant, and lags chosen by autolag",
     EFFICIENT,
     {ONE_OF("attr", results), ONE_OF("autolag", lag_rules)},
     "attr_\"{teststat,pvalue,usedlag}\"__autolag_\"AIC\"",
     JOINT(1, dickey_fuller)},
    {0},
};
