/* The words and rounded numbers of a report, as plain text for both the terminal and the page. */
#pragma once

#include "report/episode.h"
#include "report/episode_row.h"
#include "signal/metrics.h"

/* A short text, held by value. It contains no user's text, so it needs no escaping. */
struct phrase {
    char text[160];
};

struct unit {
    double size;
    const char *name; /* with its leading space, if it needs one */
};

/* These return the unit that suits values up to `largest`. */
struct unit unit_of_size(enum size_unit size, double largest);
struct unit unit_for(const char *metric, double largest);
/* Rounds to `decimals` places, with commas between thousands. */
struct phrase phrase_number(double value, int decimals);
/* Rounds as suits the log's length. Leaves out the date if it is the same as at `after`. */
struct phrase phrase_time(const struct extent *extent, double seconds, double after);
struct phrase phrase_duration(const struct extent *extent, double seconds);
/* Formats a local time as strftime does. */
struct phrase phrase_clock(double seconds, const char *format);
/* Returns a comma and the name of the local zone, or nothing if the time is no date. */
struct phrase phrase_zone(double seconds);
/* Returns "FROM to TO (LENGTH)". */
struct phrase phrase_span(const struct extent *extent, double start, double end, double after);
/* Adds a headline such as "2 episodes on 1 of 3 nodes" or "Nothing unusual on n07". */
void add_outcome(struct buf *to, size_t count, const char *noun, const char *if_none,
                 size_t troubled, const struct names *nodes);
/* Says whether the episode is the most severe, its confidence, and how far its anomaly score went
 * past the threshold. */
void add_certainty(struct buf *to, const struct report *report, const struct episode *episode);

/* Returns whether the metric's feature measures its level, as the median does. */
bool feature_is_level(const struct report *report, const struct top_metric *top);
/* Returns whether the samples describe the metric better than the model's feature does. */
bool prefers_samples(const struct report *report, const struct top_metric *top);
/* Describes the feature that the model read, as in "median up to 9.1 GiB; healthy 1.2 GiB to 1.4
 * GiB". A state has no feature, so its share is given, if it has one. */
void add_feature_description(struct buf *to, const struct report *report,
                             const struct top_metric *top);
/* Describes the metric by its samples if they are preferred, and otherwise by its feature. */
void add_metric_description(struct buf *to, const struct report *report,
                            const struct top_metric *top);
/* Chooses the top metrics to show: those that stand out, one from each correlated group. Returns
 * how many. */
size_t shown_metrics(const struct verdict_log *log, const struct episode *episode,
                     size_t shown[SHOWN_METRICS]);
