#include "base/rng.h"
#include "series/steps/metric_means.h"
#include "support.h"

enum { WIDTH = 70, SAMPLES = 600, STEP = 5 };

/* Mostly repeats the value. Every third column counts, and some values are missing or reset. */
static double next_value(struct rng *rng, size_t column, double value)
{
    uint32_t draw = rng_below(rng, 100);
    return draw < 75                   ? value
           : draw < 77                 ? NAN
           : draw < 78 || isnan(value) ? 0
           : column % 3 == 0           ? value + rng_below(rng, 9)
                                       : rng_below(rng, 1000) / 10.0;
}

/* A new header makes it look at every cell, so two that take turns give the plain version. */
TEST(passing_over_cells_that_stand_still_changes_no_mean)
{
    struct schema *schemas[2] = {schema_new(KIND_SAMPLES)};
    for (size_t i = 0; i < WIDTH; i++) {
        char *name = i == 0 ? mem_strdup("pgfault") : mem_format("m%zu", i);
        schema_append(schemas[0], name, TYPE_DOUBLE, ROLE_VALUE);
        free(name);
    }
    schemas[1] = schema_copy(schemas[0]);
    struct metric_columns columns = {0};
    metric_columns_bind(&columns, schemas[0], NAN);
    struct metric_means quick = {0}, plain = {0};
    struct rng rng = rng_for(1, 0);
    double values[WIDTH] = {0}, time = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        double spacing = 1 + (rng_below(&rng, 10) == 0);
        time += spacing;
        for (size_t i = 0; i < WIDTH; i++)
            values[i] = next_value(&rng, i, values[i]);
        metric_means_add(&quick, &columns, &(struct row){schemas[0], NULL, as_cells(values)}, time,
                         spacing);
        metric_means_add(&plain, &columns,
                         &(struct row){schemas[sample % 2], NULL, as_cells(values)}, time, spacing);
        if (sample % STEP != 0)
            continue;
        metric_means_settle(&quick);
        for (size_t i = 0; i < WIDTH; i++) {
            double found = running_mean_take(&quick.items[i].step),
                   expected = running_mean_take(&plain.items[i].step);
            assert_memory_equal(&found, &expected, sizeof found);
            assert_int_equal(quick.items[i].trend.is_counter, plain.items[i].trend.is_counter);
            assert_int_equal(quick.items[i].trend.values, plain.items[i].trend.values);
        }
    }
    metric_means_free(&quick);
    metric_means_free(&plain);
    metric_columns_free(&columns);
    schema_release(schemas[0]);
    schema_release(schemas[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passing_over_cells_that_stand_still_changes_no_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
