#include "tree/screen.h"

#include "base/bounds.h"
#include "tree/kernel/narrow.h"

/* Up to this many rows, comparing each with each is quicker than going through the bins. */
enum { FEW_ROWS = 32 };

/* What a search needs to know. Callers pass constants where they can, and get a loop made for them.
 */
struct task {
    size_t classes;
    bool entropy, weighted;
    const int32_t *totals;
    const float *weights;
    int32_t draws, too_few;
};

/* 0 for 0. By the series of artanh, about the nearest power of two. */
INLINE floats times_log(floats x)
{
    const int32_t root_of_half = 0x3f3504f3, fraction_bits = 23;
    ints exponent = ((ints)x - root_of_half) >> fraction_bits;
    floats near_one = (floats)((ints)x - exponent * (1 << fraction_bits)),
           s = (near_one - 1) / (near_one + 1), square = s * s;
    floats series = 2 + square * (2.0F / 3 + square * (2.0F / 5 + square * (2.0F / 7)));
    return x * (to_floats(exponent) * (float)M_LN2 + s * series);
}

/* The two sides of a split, as far as their classes have been added. */
struct sides {
    ints left_draws;
    floats weights[2], terms[2];
};

INLINE void add_class(struct sides *sides, struct task task, size_t k, ints left)
{
    floats amounts[] = {to_floats(left), to_floats(task.totals[k] - left)};
    sides->left_draws += left;
#pragma GCC unroll 2
    for (int side = 0; side < 2; side++) {
        floats amount = task.weighted ? amounts[side] * task.weights[k] : amounts[side];
        floats term = task.entropy ? times_log(amount) : amount * amount;
        sides->weights[side] += amount;
        sides->terms[side] = k ? sides->terms[side] + term : term;
    }
}

INLINE floats keep_better(floats best, const struct sides *sides, struct task task)
{
    ints right_draws = task.draws - sides->left_draws;
    floats left = task.weighted ? sides->weights[0] : to_floats(sides->left_draws),
           right = task.weighted ? sides->weights[1] : to_floats(right_draws);
    floats merit = task.entropy
                       ? (sides->terms[0] - times_log(left)) + (sides->terms[1] - times_log(right))
                       : (sides->terms[0] * right + sides->terms[1] * left) / (left * right);
    /* All bits set is NaN, which is never the larger. */
    ints refused = (sides->left_draws <= task.too_few) | (right_draws <= task.too_few);
    return larger((floats)((ints)merit | refused), best);
}

INLINE ints *counts_at(const struct screen *screen, size_t k, size_t bin, size_t lane)
{
    return (ints *)&screen->counts[k][bin][lane];
}

/* Moves the bins to the left side one by one. The sweep with the missing rows on the right is the
 * last, and clears the counts. */
INLINE floats sweep(const struct screen *screen, struct task task, size_t bin_count, size_t lane,
                    bool missing_left, ints *restrict left, floats best)
{
    const struct screen own = *screen;
#pragma GCC unroll 4
    for (size_t k = 0; k < task.classes; k++) {
        left[k] = missing_left ? *counts_at(&own, k, MISSING_BIN, lane) : (ints){0};
        if (!missing_left)
            *counts_at(&own, k, MISSING_BIN, lane) = (ints){0};
    }
    for (size_t bin = 0; bin < bin_count; bin++) {
        struct sides sides = {0};
#pragma GCC unroll 4
        for (size_t k = 0; k < task.classes; k++) {
            add_class(&sides, task, k, left[k] += *counts_at(&own, k, bin, lane));
            if (!missing_left)
                *counts_at(&own, k, bin, lane) = (ints){0};
        }
        best = keep_better(best, &sides, task);
    }
    return best;
}

/* Tries each row's bin as the last on the left. */
INLINE floats compare_rows(const struct crowd *crowd, struct task task, const ints *codes,
                           const ints *times, floats best)
{
    for (size_t last = 0; last < crowd->count; last++) {
        struct sides sides = {0};
        size_t i = 0;
#pragma GCC unroll 4
        for (size_t k = 0; k < task.classes; k++) {
            ints right = {0};
            for (; i < crowd->ends[k]; i++)
                right += (codes[i] > codes[last]) & times[i];
            add_class(&sides, task, k, task.totals[k] - right);
        }
        best = keep_better(best, &sides, task);
    }
    return best;
}

INLINE floats search_few(const struct crowd *crowd, const struct sheaf *sheaf, struct task task,
                         size_t lane)
{
    ints codes[FEW_ROWS], times[FEW_ROWS];
    for (size_t i = 0; i < crowd->count; i++) {
        ints own = {0};
#pragma GCC unroll 8
        for (size_t k = 0; k < NARROW_LANES; k++)
            own[k] = sheaf->codes[lane + k][crowd->rows[i].row];
        codes[i] = own;
        times[i] = crowd->rows[i].times + (ints){0};
    }
    floats best = -INFINITY + (floats){0};
    for (int way = 0; way <= sheaf->has_missing; way++) {
        for (size_t i = 0; i < crowd->count && way == 1; i++)
            codes[i] |= codes[i] == MISSING_BIN; /* -1, below every bin */
        best = compare_rows(crowd, task, codes, times, best);
    }
    return best;
}

INLINE floats search(const struct screen *screen, const struct crowd *crowd,
                     const struct sheaf *sheaf, struct task task, size_t lane, ints *left)
{
    if (crowd->count <= FEW_ROWS)
        return search_few(crowd, sheaf, task, lane);
    floats best = -INFINITY + (floats){0};
    int32_t any_missing = 0;
    for (size_t k = 0; k < task.classes && sheaf->has_missing; k++)
        for (size_t i = 0; i < NARROW_LANES; i++)
            any_missing |= screen->counts[k][MISSING_BIN][lane + i];
    if (any_missing)
        best = sweep(screen, task, sheaf->bin_count, lane, true, left, best);
    return sweep(screen, task, sheaf->bin_count, lane, false, left, best);
}

/* The commonest tasks have loops of their own, which keep all their sums in registers. */
INLINE floats search_unweighted(const struct screen *screen, const struct crowd *crowd,
                                const struct sheaf *sheaf, struct task task, size_t lane,
                                size_t classes)
{
    ints left[4];
    int32_t totals[4];
    memcpy(totals, task.totals, classes * sizeof *totals);
    return search(screen, crowd, sheaf,
                  (struct task){classes, false, false, totals, NULL, task.draws, task.too_few},
                  lane, left);
}

static floats search_any(const struct screen *screen, const struct crowd *crowd,
                         const struct sheaf *sheaf, struct task task, size_t lane)
{
    ints left[MAX_CLASSES];
    return search(screen, crowd, sheaf, task, lane, left);
}

static void count_rows(const struct screen *screen, const struct crowd *crowd,
                       const struct sheaf *sheaf)
{
    const struct sheaf own = *sheaf;
    const struct drawn *row = crowd->rows;
    for (size_t k = 0; k < crowd->present_count; k++) {
        int32_t(*counts)[SHEAF] = screen->counts[k];
        for (const struct drawn *end = crowd->rows + crowd->ends[k]; row < end; row++) {
            size_t at = row->row;
            int32_t times = row->times;
            size_t bins[SHEAF];
#pragma GCC unroll 8
            for (size_t lane = 0; lane < SHEAF; lane++)
                bins[lane] = own.codes[lane][at];
#pragma GCC unroll 8
            for (size_t lane = 0; lane < SHEAF; lane++)
                counts[bins[lane]][lane] += times;
        }
    }
}

void THIS_BUILD(screen_sheaf)(const struct screen *screen, const struct crowd *crowd,
                              const struct sheaf *sheaf, float merits[SHEAF])
{
    int32_t totals[MAX_CLASSES];
    float weights[MAX_CLASSES];
    struct task task = {crowd->present_count,
                        screen->criterion == CRITERION_ENTROPY,
                        screen->weights != NULL,
                        totals,
                        weights,
                        0,
                        screen->least_leaf - 1};
    for (size_t k = 0; k < task.classes; k++) {
        task.draws += totals[k] = (int32_t)crowd->totals[crowd->present[k]];
        weights[k] = task.weighted ? (float)screen->weights[crowd->present[k]] : 1;
    }
    if (crowd->count > FEW_ROWS)
        count_rows(screen, crowd, sheaf);
    size_t common = task.entropy || task.weighted ? 0 : task.classes;
    for (size_t lane = 0; lane < SHEAF; lane += NARROW_LANES) {
        floats best = common == 2   ? search_unweighted(screen, crowd, sheaf, task, lane, 2)
                      : common == 3 ? search_unweighted(screen, crowd, sheaf, task, lane, 3)
                      : common == 4 ? search_unweighted(screen, crowd, sheaf, task, lane, 4)
                                    : search_any(screen, crowd, sheaf, task, lane);
        memcpy(merits + lane, &best, sizeof best);
    }
}
