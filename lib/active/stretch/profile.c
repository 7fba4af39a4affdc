#include "active/stretch/profile.h"

#include "base/quantile.h"
#include "forensics/analysis/contrast.h"

enum { SMOOTHED_POINTS = 7, MOST_SAMPLES = 15, SAMPLED_POINTS = 2000 };

/* Growth counts if it would make a noticeable change within this many windows. */
static const double growth_windows = 4;

static struct profile shape_of(const struct survey *survey, const struct surveyed_series *series)
{
    double least = fmax(series->window / POINTS_A_WINDOW,
                        trace_of(&survey->investigation, series->node)->period);
    double count = fmax(1, round(span_length(series->span) / least));
    return (struct profile){NULL, (size_t)count, span_length(series->span) / count};
}

/* Sorts by insertion, as there are few. */
static double middle_of(const double *values, size_t count)
{
    double sorted[MOST_SAMPLES];
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at > 0 && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return sorted_median(sorted, count, MEDIAN_MEAN);
}

/* A point is the median of its first samples, or repeats the one before if it has none. Returns
 * false if all have none. */
static bool take_points(const struct trace *trace, size_t metric, struct span span,
                        const struct profile *shape, double *points)
{
    const float *values = trace_values(trace, metric);
    double early = trace->period / 2; /* so that a rounded time stays in its point */
    size_t row = trace_rows(trace, (struct span){span.start - early, span.end}).first,
           first = NOT_FOUND;
    for (size_t i = 0; i < shape->count && values; i++) {
        double end = span.start + (double)(i + 1) * shape->seconds - early, samples[MOST_SAMPLES];
        size_t count = 0;
        for (; row < trace->count && trace->times[row] < end; row++)
            if (!isnan(values[row]) && count < MOST_SAMPLES)
                samples[count++] = values[row];
        first = count > 0 ? min_size(first, i) : first;
        points[i] = count > 0 ? middle_of(samples, count) : i > 0 ? points[i - 1] : NAN;
    }
    for (size_t i = 0; first != NOT_FOUND && i < first; i++)
        points[i] = points[first];
    return first != NOT_FOUND;
}

static void take_growth(double *points, size_t count, double factor)
{
    for (size_t i = 0; i + 1 < count; i++)
        points[i] = (points[i + 1] - points[i]) * factor;
    points[count - 1] = count > 1 ? points[count - 2] : 0;
}

/* Returns a metric's points, as running medians, which keep a step sharp; or NULL. */
static double *smoothed_points(const struct survey *survey, const struct surveyed_series *series,
                               size_t metric, const struct profile *shape)
{
    size_t count = shape->count, width = min_size(SMOOTHED_POINTS, count);
    double *points = NEW(double, count), *smoothed = NULL;
    if (take_points(trace_of(&survey->investigation, series->node), metric, series->span, shape,
                    points)) {
        if (survey_metric_fills(survey, metric))
            take_growth(points, count, growth_windows * series->window / shape->seconds);
        smoothed = NEW(double, count);
        for (size_t i = 0; i < count; i++)
            smoothed[i] =
                middle_of(points + min_size(i - min_size(i, width / 2), count - width), width);
    }
    free(points);
    return smoothed;
}

/* The scale is at least three times what the metric usually moves in half a window. */
static double scale_of(const struct survey *survey, size_t metric)
{
    size_t taken = 0, all = 0, seen = 0;
    for (size_t i = 0; i < survey->count; i++)
        all += shape_of(survey, &survey->series[i]).count;
    size_t stride = all / SAMPLED_POINTS + 1;
    double *moves = NEW(double, all / stride + 1), *levels = NEW(double, all / stride + 1);
    const struct traced_series *traced = NULL;
    for (const struct surveyed_series *s = survey->series; s < survey->series + survey->count;
         s++) {
        struct profile shape = shape_of(survey, s);
        double *points = smoothed_points(survey, s, metric, &shape);
        for (size_t i = 0; points && i < shape.count; i++) {
            if (seen++ % stride != 0)
                continue;
            traced = trace_of(&survey->investigation, s->node)->series[metric];
            levels[taken] = points[i];
            moves[taken++] = fabs(points[i] - points[(i + POINTS_A_WINDOW / 2) % shape.count]);
        }
        free(points);
    }
    double level = survey_metric_fills(survey, metric) ? 0 : median(levels, taken, MEDIAN_LOW);
    double scale =
        traced ? fmax(least_change(traced, level), 3 * median(moves, taken, MEDIAN_LOW)) : 0;
    free(moves);
    free(levels);
    return scale > 0 ? scale : 1;
}

double *profile_scales(const struct survey *survey)
{
    double *scales = NEW(double, survey->shown_count);
    for (size_t i = 0; i < survey->shown_count; i++)
        scales[i] = scale_of(survey, survey->shown[i]);
    return scales;
}

struct profile profile_of(const struct survey *survey, const struct surveyed_series *series,
                          const double *scales)
{
    struct profile profile = shape_of(survey, series);
    size_t width = survey->shown_count;
    profile.points = NEW(float, profile.count *width);
    for (size_t k = 0; k < width; k++) {
        double *points = smoothed_points(survey, series, survey->shown[k], &profile);
        bool is_growth = survey_metric_fills(survey, survey->shown[k]);
        for (size_t i = 0; points && i < profile.count; i++) {
            /* A fast leak is uneven, so large growths are compared by their ratio. */
            double point = is_growth ? 2 * asinh(points[i] / scales[k] / 2) : points[i] / scales[k];
            profile.points[i * width + k] = (float)fmin(fmax(point, -1e15), 1e15);
        }
        free(points);
    }
    return profile;
}
