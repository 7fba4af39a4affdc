#include "series/change_points.h"

#include "base/correlation.h"
#include "base/cstring.h"
#include "base/mem.h"

struct parts {
    size_t width, count;
    size_t *starts; /* with the number of rows after the last */
    double *sums;   /* of each part's rows */
};

/* What the squared errors gain if two parts of these lengths, so far apart, share one level. */
static double ward_cost(double squared_step, double m, double n)
{
    return squared_step * m * n / (m + n);
}

static double merging_cost(const struct parts *parts, size_t at)
{
    const double *left = parts->sums + at * parts->width, *right = left + parts->width;
    double m = (double)(parts->starts[at + 1] - parts->starts[at]);
    double n = (double)(parts->starts[at + 2] - parts->starts[at + 1]), squares = 0;
    for (size_t i = 0; i < parts->width; i++) {
        double step = left[i] / m - right[i] / n;
        squares += step * step;
    }
    return ward_cost(squares, m, n);
}

/* Merges every pair that costs at most `most` and no more than the pair after it. Returns whether
 * there was one. */
static bool merge_cheapest(struct parts *parts, double most)
{
    size_t kept = 0, count = parts->count, width = parts->width;
    for (size_t at = 0; at < count; at++, kept++) {
        double cost = at + 1 < count ? merging_cost(parts, at) : INFINITY;
        bool merges = cost <= most && !(at + 2 < count && merging_cost(parts, at + 1) < cost);
        double *sums = parts->sums;
        for (size_t i = 0; i < width; i++)
            sums[kept * width + i] =
                sums[at * width + i] + (merges ? sums[(at + 1) * width + i] : 0);
        parts->starts[kept] = parts->starts[at];
        at += merges;
    }
    parts->starts[kept] = parts->starts[count];
    parts->count = kept;
    return kept < count;
}

/* The bound doubles up to the penalty, so cheap merges come first with no heap of all costs. */
size_t find_change_points(const float *points, size_t count, size_t width, double penalty,
                          size_t *starts)
{
    enum { DOUBLINGS = 10 };
    struct parts parts = {width, count, NEW(size_t, count + 1), NEW(double, count *width)};
    for (size_t i = 0; i <= count; i++)
        parts.starts[i] = i;
    for (size_t i = 0; i < count * width; i++)
        parts.sums[i] = points[i];
    for (int power = -DOUBLINGS; power <= 0; power++)
        while (merge_cheapest(&parts, ldexp(penalty, power)))
            continue;
    memcpy(starts, parts.starts, parts.count * sizeof *starts);
    free(parts.starts);
    free(parts.sums);
    return parts.count;
}

size_t find_step(const float *values, size_t first, size_t end, double direction, double low,
                 double high)
{
    static const double least_explained = 0.25;
    struct correlation all = {0};
    for (size_t row = first; row < end; row++)
        correlation_add(&all, values[row], fmin(fmax(values[row], low), high));
    double best = least_explained * all.square_y, count = 0, sum = 0;
    size_t found = NOT_FOUND;
    for (size_t row = first; row < end; row++) {
        if (isnan(values[row]))
            continue;
        double step = count > 0 ? -sum / (all.count - count) - sum / count : 0;
        if (direction * step > 0 && ward_cost(step * step, count, all.count - count) > best) {
            best = ward_cost(step * step, count, all.count - count);
            found = row;
        }
        sum += fmin(fmax(values[row], low), high) - all.mean_y;
        count++;
    }
    return found;
}
