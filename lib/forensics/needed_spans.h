/* How much of a log it takes to report on the part that is asked for. An open end is infinite. */
#pragma once

#include "detect/anomaly/schedule.h"
#include "forensics/options.h"

/* A short part of a long log keeps its detail if only its surroundings are kept with it. */
static inline struct span span_to_trace(const struct forensics_options *options)
{
    double margin = fmax(3 * span_length(options->looked), HOUR_SECONDS);
    if (has_healthy_span(options) || !isfinite(margin))
        return (struct span){-INFINITY, INFINITY};
    return (struct span){options->looked.start - margin, options->looked.end + margin};
}

/* The detectors know each time of day after two days. */
static inline struct span span_to_detect(const struct forensics_options *options)
{
    return (struct span){options->looked.start - 2 * DAY_SECONDS,
                         options->looked.end + HOUR_SECONDS};
}

/* No routine takes longer to show than a weekly one. */
static inline struct span span_to_read(const struct forensics_options *options)
{
    struct span traced = span_to_trace(options);
    if (has_healthy_span(options) || isfinite(traced.start))
        return span_union(traced, span_to_detect(options));
    double margin = (schedules[WEEKLY].fewest - 1) * WEEK_SECONDS + DAY_SECONDS;
    return (struct span){options->looked.start - margin, options->looked.end + margin};
}
