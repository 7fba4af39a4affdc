#include "forensics/analysis/edges.h"

#include "base/correlation.h"
#include "forensics/analysis/contrast.h"
#include "series/change_points.h"

/* A corner must stand out by this share of the range. */
static const double least_corner = 0.1;
static const double ramp_correlation = 0.9;

/* Returns the row that lies furthest on this side of the line between the first and the last. */
static size_t find_corner(const float *values, struct rows rows, double side)
{
    while (rows.first < rows.end && isnan(values[rows.first]))
        rows.first++;
    while (rows.first < rows.end && isnan(values[rows.end - 1]))
        rows.end--;
    double best = 0, low = INFINITY, high = -INFINITY;
    size_t found = NOT_FOUND;
    for (size_t row = rows.first; row < rows.end && rows.end - rows.first > 2; row++) {
        double share = (double)(row - rows.first) / (double)(rows.end - 1 - rows.first);
        double distance = side * (values[row] - values[rows.first] -
                                  share * (values[rows.end - 1] - values[rows.first]));
        found = distance > best ? row : found;
        best = fmax(best, distance);
        low = fmin(low, values[row]);
        high = fmax(high, values[row]);
    }
    return best > least_corner * (high - low) ? found : NOT_FOUND;
}

static bool is_ramp(const float *values, struct rows rows, double direction)
{
    /* The last rows may be from after its end, when a leak has been freed. */
    struct correlation trend = {0};
    for (size_t row = rows.first; row < rows.end - (rows.end - rows.first) / 4; row++)
        correlation_add(&trend, (double)row, values[row]);
    return trend.count >= 8 && direction * correlation_of(&trend) > ramp_correlation;
}

struct span find_edges(const struct trace *trace, const struct difference *shown, struct span span,
                       double margin)
{
    const float *values = trace_values(trace, shown->metric);
    double direction = direction_of(shown), length = span_length(span);
    if (!values || shown->kind >= FREEZE)
        return span;
    bool ramps = is_ramp(values, trace_rows(trace, span), direction);
    margin = fmax(ramps ? fmax(margin, length / 8) : margin, 3.5 * trace->period);
    double inward = fmin(margin, fmax(length * 0.7, trace->period));
    struct rows opening =
        trace_rows(trace, (struct span){span.start - margin, span.start + inward});
    struct rows closing = trace_rows(trace, (struct span){span.end - inward, span.end + margin});
    /* What is left of an earlier rise would make its fall the corner. */
    while (ramps && opening.first < opening.end &&
           direction * (values[opening.first] - values[opening.end - 1]) > 0)
        opening.first++;
    /* Values beyond these two levels count as those, so that a spike does not pass for the step. */
    double usual = direction > 0 ? shown->high : shown->low, halfway = (usual + shown->value) / 2;
    double low = fmin(usual, halfway), high = fmax(usual, halfway);
    size_t first = ramps ? find_corner(values, opening, -direction)
                         : find_step(values, opening.first, opening.end, direction, low, high);
    size_t end = ramps ? find_corner(values, closing, direction)
                       : find_step(values, closing.first, closing.end, -direction, low, high);
    struct span found = {first == NOT_FOUND ? span.start
                                            : trace->times[first] + ramps * trace->period,
                         end == NOT_FOUND ? span.end : trace->times[end - !ramps] + trace->period};
    return span_length(found) > 0 ? found : span;
}
