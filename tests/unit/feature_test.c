#include "support.h"

#include "base/quantile.h"
#include "base/sort.h"
#include "feature/engine.h"

enum { METRICS = 13, WINDOWS = 3 };

static double random_sample(struct rng *rng, size_t metric, size_t window)
{
    static const double odd[] = {NAN, INFINITY, -INFINITY, -0.0, 1e308, 5e-324};
    switch (metric % 7) {
    case 0:
        return window == 2 ? 7 : 0;
    case 1:
        return rng_below(rng, 3);
    case 2:
        return 1e12 + rng_below(rng, 100);
    case 3:
        return rng_below(rng, 20) ? 0 : 0.1;
    case 4:
        return rng_below(rng, 9) ? random_unit(rng) : odd[rng_below(rng, COUNT_OF(odd))];
    case 5:
        return metric == 5 ? NAN : 0.3;
    default:
        return random_unit(rng) - 0.5;
    }
}

static double *random_windows(struct rng *rng, size_t length)
{
    double *windows = NEW(double, WINDOWS *length *METRICS);
    for (size_t i = 0; i < WINDOWS * length * METRICS; i++)
        windows[i] = random_sample(rng, i % METRICS, i / (length * METRICS));
    return windows;
}

static double *features_at(enum cpu_level level, const struct schema *columns,
                           const double *windows, size_t length)
{
    struct error err;
    assert_int_equal(cpu_force_level(cpu_level_names[level], &err), 0);
    struct schema *metrics = metrics_of_features(columns, &err);
    struct feature_plan *plan = feature_plan_for_columns(columns, metrics, length);
    struct engine *engine = engine_new(plan);
    double *features = NEW(double, WINDOWS * plan->output_count);
    engine_run(engine, windows, WINDOWS, features);
    engine_free(engine);
    feature_plan_free(plan);
    schema_release(metrics);
    return features;
}

static struct schema *columns_for(char *const *features, size_t count)
{
    struct schema *columns = schema_new(KIND_FEATURES);
    for (size_t i = 0; i < METRICS * count; i++) {
        char *name = mem_format("m%zu__%s", i / count, features[i % count]);
        schema_append(columns, name, TYPE_DOUBLE, ROLE_VALUE);
        free(name);
    }
    return columns;
}

TEST(every_instruction_set_gives_the_scalar_bits)
{
    static const size_t lengths[] = {1, 2, 3, 4, 7, 8, 9, 23, 60, 61, 129, 300};
    struct rng rng = {1};
    struct names all = {0};
    feature_names_in(~0U, &all);
    struct schema *columns = columns_for(all.items, all.count);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        double *windows = random_windows(&rng, lengths[i]);
        double *scalar = features_at(CPU_SCALAR, columns, windows, lengths[i]);
        for (enum cpu_level level = CPU_PORTABLE; level <= cpu_best_level(); level++) {
            double *fast = features_at(level, columns, windows, lengths[i]);
            for (size_t at = 0; at < WINDOWS * columns->count; at++)
                if (as_cells(fast)[at].count != as_cells(scalar)[at].count)
                    fail_msg("%s of %zu samples on %s: %.17g, not %.17g",
                             columns->columns[at % columns->count].name, lengths[i],
                             cpu_level_names[level], fast[at], scalar[at]);
            free(fast);
        }
        free(scalar);
        free(windows);
    }
    schema_release(columns);
    names_free(&all);
}

TEST(each_feature_alone_has_the_bits_of_a_full_run)
{
    enum { LENGTH = 60 };
    struct rng rng = {2};
    struct names all = {0};
    feature_names_in(~0U, &all);
    struct schema *columns = columns_for(all.items, all.count);
    double *windows = random_windows(&rng, LENGTH),
           *full = features_at(cpu_best_level(), columns, windows, LENGTH);
    for (size_t i = 0; i < all.count; i++) {
        struct schema *one = columns_for(&all.items[i], 1);
        double *alone = features_at(cpu_best_level(), one, windows, LENGTH);
        for (size_t series = 0; series < WINDOWS * METRICS; series++)
            if (as_cells(alone)[series].count != as_cells(full)[series * all.count + i].count)
                fail_msg("%s alone is %.17g, not %.17g", all.items[i], alone[series],
                         full[series * all.count + i]);
        free(alone);
        schema_release(one);
    }
    free(full);
    free(windows);
    schema_release(columns);
    names_free(&all);
}

TEST(the_median_of_any_length_equals_qsorts)
{
    struct rng rng = {3};
    struct schema *columns = columns_for((char *[]){"median"}, 1);
    for (size_t length = 1; length < 20000; length += 1 + length / 70 * length) {
        double *windows = random_windows(&rng, length), *sorted = NEW(double, length);
        double *medians = features_at(cpu_best_level(), columns, windows, length);
        for (size_t i = 0; i < length; i++)
            sorted[i] = windows[i * METRICS + 6];
        qsort(sorted, length, sizeof *sorted, compare_doubles);
        assert_true(medians[6] == (sorted[(length - 1) / 2] + sorted[length / 2]) / 2);
        free(medians);
        free(sorted);
        free(windows);
    }
    schema_release(columns);
}

/* Sorts the values. */
static double reference_quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return sorted_quantile(values, count, share);
}

static double reference_change(const double *x, size_t n, size_t parts, double share,
                               double *scratch)
{
    size_t lag = n < parts ? 1 : n / parts;
    for (size_t i = lag; i < n; i++)
        scratch[i - lag] = x[i] - x[i - lag];
    return reference_quantile(scratch, n - lag, share);
}

static void check_robust(double *x, size_t n, const double *features)
{
    double *scratch = NEW(double, n), rises = 0, falls = 0;
    for (size_t i = 1; i < n; i++) {
        rises += x[i] > x[i - 1];
        falls += x[i] < x[i - 1];
    }
    assert_true(fabs(features[0] - reference_change(x, n, 6, 0.25, scratch)) < 1e-12);
    assert_true(fabs(features[1] - reference_change(x, n, 6, 0.75, scratch)) < 1e-12);
    assert_true(fabs(features[2] - reference_change(x, n, 2, 0.5, scratch)) < 1e-12);
    assert_true(features[3] == rises / (double)(n - 1) && features[4] == falls / (double)(n - 1));
    assert_true(fabs(features[5] - reference_quantile(x, n, 0.25)) < 1e-12);
    assert_true(fabs(features[6] - reference_quantile(x, n, 0.75)) < 1e-12);
    free(scratch);
}

TEST(the_robust_features_match_a_reference)
{
    static const size_t lengths[] = {2, 3, 5, 6, 7, 13, 60, 61, 5000}, finite[] = {0, 1, 2, 3, 6};
    char *names[] = {"change_over_sixth__q_0.25",
                     "change_over_sixth__q_0.75",
                     "change_over_half__q_0.5",
                     "share_rising",
                     "share_falling",
                     "lower_quartile",
                     "upper_quartile"};
    struct schema *columns = columns_for(names, COUNT_OF(names));
    struct rng rng = {4};
    for (const size_t *n = lengths; n < lengths + COUNT_OF(lengths); n++) {
        double *windows = random_windows(&rng, *n), *x = NEW(double, *n);
        double *features = features_at(cpu_best_level(), columns, windows, *n);
        for (const size_t *metric = finite; metric < finite + COUNT_OF(finite); metric++) {
            for (size_t i = 0; i < *n; i++)
                x[i] = windows[i * METRICS + *metric];
            check_robust(x, *n, features + *metric * COUNT_OF(names));
        }
        free(features);
        free(x);
        free(windows);
    }
    schema_release(columns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_gives_the_scalar_bits),
        cmocka_unit_test(each_feature_alone_has_the_bits_of_a_full_run),
        cmocka_unit_test(the_median_of_any_length_equals_qsorts),
        cmocka_unit_test(the_robust_features_match_a_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
