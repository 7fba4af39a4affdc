#include "support.h"

#include "tree/grow.h"

enum { ROWS = 700, CLASSES = 3 };

static double impurity(const double *weights, enum criterion criterion)
{
    double total = weights[0] + weights[1] + weights[2], sum = 0;
    for (int i = 0; i < CLASSES; i++)
        if (weights[i] > 0)
            sum += weights[i] * (criterion == CRITERION_GINI ? 1 - weights[i] / total
                                                             : -log(weights[i] / total));
    return total > 0 ? sum : INFINITY;
}

static double plain_best_merit(const struct crowd *crowd, const uint8_t *codes,
                               const double *weights, enum criterion criterion)
{
    double best = -INFINITY;
    for (int way = 0; way < 2 * MISSING_BIN; way++) {
        double sides[2][CLASSES] = {0};
        for (const struct drawn *row = crowd->rows; row < crowd->rows + crowd->count; row++)
            sides[codes[row->row] == MISSING_BIN ? way % 2 : codes[row->row] > way / 2]
                 [row->class_id] += row->times * weights[row->class_id];
        best = fmax(best, -impurity(sides[0], criterion) - impurity(sides[1], criterion));
    }
    return best;
}

TEST(the_split_found_is_the_best_of_all)
{
    struct rng rng = {1};
    for (unsigned trial = 0; trial < 400; trial++) {
        double weights[CLASSES] = {1, trial % 3 ? 1 : 2.5, 1};
        enum criterion criterion = trial % 2 ? CRITERION_GINI : CRITERION_ENTROPY;
        uint8_t codes[ROWS];
        struct drawn rows[ROWS];
        uint32_t totals[CLASSES] = {0};
        struct crowd crowd = {rows, 3 + rng_below(&rng, trial % 7 ? 40 : ROWS - 3), totals,
                              (uint16_t[]){0, 1, 2}, CLASSES};
        for (uint32_t i = 0; i < crowd.count; i++) {
            rows[i] =
                (struct drawn){i, (uint16_t)(i % CLASSES), (uint16_t)(1 + rng_below(&rng, 3))};
            totals[i % CLASSES] += rows[i].times;
            codes[i] = (uint8_t)(trial % 5 == 0 && i % 4 == 3
                                     ? MISSING_BIN
                                     : 30 * (i % CLASSES) + rng_below(&rng, 1 + trial % 190));
        }
        struct splitter *splitter = splitter_new(criterion, weights, CLASSES, 1, 3 * ROWS);
        for (int reuse = 0; reuse < 2; reuse++) {
            struct split best = {.merit = -INFINITY};
            splitter_try(splitter, &crowd, codes, 0, &best);
            assert_true(fabs(best.merit - plain_best_merit(&crowd, codes, weights, criterion)) <
                        1e-9);
        }
        splitter_free(splitter);
    }
}

TEST(bins_agree_with_their_edges)
{
    enum { WIDTH = 11 };
    struct rng rng = {2};
    double *values = NEW(double, ROWS *WIDTH);
    for (size_t i = 0; i < ROWS * WIDTH; i++) {
        double kinds[] = {rng_below(&rng, 200),
                          random_unit(&rng),
                          rng_below(&rng, 3) ? 0 : random_unit(&rng),
                          NAN,
                          INFINITY,
                          -INFINITY};
        values[i] = kinds[i % WIDTH < 4 ? i % WIDTH : rng_below(&rng, COUNT_OF(kinds))];
    }
    struct binned binned;
    binned_make(&binned, &(struct matrix){values, ROWS, WIDTH, .fd = -1}, 2);
    for (size_t i = 0; i < ROWS * WIDTH; i++) {
        const struct column_bins *bins = &binned.columns[i % WIDTH];
        unsigned code = binned_column(&binned, i % WIDTH)[i / WIDTH];
        assert_int_equal(code == MISSING_BIN, isnan(values[i]) != 0);
        assert_true(code == MISSING_BIN || (values[i] <= bins->edges[code] &&
                                            (code == 0 || values[i] > bins->edges[code - 1])));
    }
    for (size_t row = 1; row < ROWS; row++) /* few values, so each has a bin */
        assert_int_equal(binned.codes[row] == binned.codes[row - 1],
                         values[row * WIDTH] == values[(row - 1) * WIDTH]);
    assert_true(binned.columns[1].edge_count > 200);
    binned_free(&binned);
    free(values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_split_found_is_the_best_of_all),
        cmocka_unit_test(bins_agree_with_their_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
