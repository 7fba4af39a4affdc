/* When a node counts as gone quiet. Each stage waits longer than the one that feeds it, so that the
 * first to know is the one that says so. All are in seconds. */
#pragma once

#include <math.h>

/* Since its latest sample: one has been missed, and jitter cannot explain that. */
static inline double samples_overdue_after(double period)
{
    return fmax(1.75 * period, 10);
}

/* Since the end of its latest window. A new job gives none until one has filled, and gaps and
 * trimming add their `slack`. */
static inline double windows_overdue_after(double length, double step, double slack)
{
    return length + 2 * step + slack;
}

/* Since its latest verdict, where each spans so long. */
static inline double verdicts_overdue_after(double span)
{
    return 3 * fmax(span, samples_overdue_after(0));
}

/* The same for a verdict that is merged with those of other streams, which may be ahead of it. */
static inline double merged_verdicts_overdue_after(double span)
{
    return fmax(verdicts_overdue_after(span), 60);
}
