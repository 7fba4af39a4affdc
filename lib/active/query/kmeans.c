#include "active/query/kmeans.h"

#include <math.h>

#include "base/mem.h"
#include "base/rng.h"

enum { SKETCH = 128, ROUNDS = 10 };

/* Z-scores are clipped to this, so that one outlying column does not dominate a row's distances. */
#define MAX_Z_SCORE 3

struct point {
    double at[SKETCH];
};

/* Projects the rows to SKETCH dimensions by a count sketch, which roughly preserves distances. */
static struct point *sketch(const float *values, size_t rows, size_t width, struct rng *rng)
{
    struct point *points = NEW(struct point, rows);
    for (size_t column = 0; column < width; column++) {
        double count = 0, mean = 0, squares = 0, sign = rng_next(rng) & 1 ? 1 : -1;
        for (size_t row = 0; row < rows; row++) {
            double value = values[row * width + column], step = value - mean;
            if (isfinite(value)) {
                mean += step / ++count;
                squares += step * (value - mean);
            }
        }
        for (size_t row = 0; row < rows && squares > 0; row++) {
            double z = (values[row * width + column] - mean) / sqrt(squares / count);
            if (isfinite(z))
                points[row].at[column % SKETCH] += sign * fmax(-MAX_Z_SCORE, fmin(z, MAX_Z_SCORE));
        }
    }
    return points;
}

static double squared_distance(const struct point *a, const struct point *b)
{
    double sum = 0;
    for (size_t i = 0; i < SKETCH; i++)
        sum += (a->at[i] - b->at[i]) * (a->at[i] - b->at[i]);
    return sum;
}

/* k-means++: each centre is a point, drawn by its squared distance from the earlier ones. */
static struct point *initial_centres(const struct point *points, size_t rows, size_t count,
                                     struct rng *rng)
{
    struct point *centres = NEW(struct point, count);
    double *distances = NEW(double, rows);
    size_t drawn = rng_below(rng, (uint32_t)rows);
    for (size_t i = 0; i < count; i++) {
        centres[i] = points[drawn];
        double total = 0;
        for (size_t row = 0; row < rows; row++) {
            double distance = squared_distance(&points[row], &centres[i]);
            total += distances[row] = i == 0 ? distance : fmin(distance, distances[row]);
        }
        double mark = total * (double)(rng_next(rng) >> 11) * 0x1p-53;
        for (drawn = 0; drawn + 1 < rows && (mark -= distances[drawn]) >= 0;)
            drawn++;
    }
    free(distances);
    return centres;
}

/* Returns the index of the nearest point that is not taken. `taken` may be NULL. */
static size_t nearest(const struct point *to, const struct point *points, size_t count,
                      const bool *taken)
{
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double distance = taken && taken[i] ? INFINITY : squared_distance(to, &points[i]);
        if (distance < least) {
            least = distance;
            best = i;
        }
    }
    return best;
}

static void move_centres(struct point *centres, struct exemplar *exemplars, size_t count,
                         const struct point *points, size_t rows)
{
    struct point *sums = NEW(struct point, count);
    for (size_t i = 0; i < count; i++)
        exemplars[i].members = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t cluster = nearest(&points[row], centres, count, NULL);
        exemplars[cluster].members++;
        for (size_t i = 0; i < SKETCH; i++)
            sums[cluster].at[i] += points[row].at[i];
    }
    for (size_t cluster = 0; cluster < count; cluster++)
        for (size_t i = 0; i < SKETCH && exemplars[cluster].members; i++)
            centres[cluster].at[i] = sums[cluster].at[i] / (double)exemplars[cluster].members;
    free(sums);
}

static int compare_sizes(const void *first, const void *second)
{
    const struct exemplar *a = first, *b = second;
    return ORDER(b->members, a->members) ?: ORDER(a->row, b->row);
}

void find_exemplars(const float *values, size_t rows, size_t width, size_t wanted, uint64_t seed,
                    struct exemplar *exemplars)
{
    struct rng rng = rng_for(seed, UINT64_MAX);
    struct point *points = sketch(values, rows, width, &rng);
    struct point *centres = initial_centres(points, rows, wanted, &rng);
    for (size_t round = 0; round < ROUNDS; round++)
        move_centres(centres, exemplars, wanted, points, rows);
    bool *taken = NEW(bool, rows);
    for (size_t i = 0; i < wanted; i++) {
        exemplars[i].row = nearest(&centres[i], points, rows, taken);
        taken[exemplars[i].row] = true;
    }
    qsort(exemplars, wanted, sizeof *exemplars, compare_sizes);
    free(taken);
    free(centres);
    free(points);
}
