#include "support.h"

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
    struct plan *plan = plan_for_columns(columns, metrics, length);
    struct engine *engine = engine_new(plan);
    double *features = NEW(double, WINDOWS * plan->output_count);
    engine_run(engine, windows, WINDOWS, features);
    engine_free(engine);
    plan_free(plan);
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
        double *plain = features_at(CPU_SCALAR, columns, windows, lengths[i]);
        for (enum cpu_level level = CPU_PORTABLE; level <= cpu_best_level(); level++) {
            double *fast = features_at(level, columns, windows, lengths[i]);
            for (size_t at = 0; at < WINDOWS * columns->count; at++)
                if (as_cells(fast)[at].count != as_cells(plain)[at].count)
                    fail_msg("%s of %zu samples on %s: %.17g, not %.17g",
                             columns->columns[at % columns->count].name, lengths[i],
                             cpu_level_names[level], fast[at], plain[at]);
            free(fast);
        }
        free(plain);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_gives_the_scalar_bits),
        cmocka_unit_test(each_feature_alone_has_the_bits_of_a_full_run),
        cmocka_unit_test(the_median_of_any_length_equals_qsorts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
