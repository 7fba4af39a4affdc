/* What to compute for each metric, worked out once from the wanted columns. Metrics that want the
 * same features form a group, and share a program. */
#pragma once

#include "feature/catalog.h"

struct plan_group {
    struct program program;
    struct names features; /* in the order of the output */
    size_t *metrics, metric_count;
};

struct feature_plan {
    const struct kernels *kernels;
    size_t length; /* of a window */
    size_t metric_count, output_count;
    size_t *offsets;  /* for each metric, where its features start in a row */
    size_t *group_of; /* for each metric */
    struct plan_group *groups;
    size_t group_count;
};

/* Plans every feature of the sets, for each metric. */
struct feature_plan *feature_plan_for_sets(unsigned sets, size_t metric_count, size_t length);
/* Plans only these columns. `metrics` must come from metrics_of_features. */
struct feature_plan *feature_plan_for_columns(const struct schema *columns,
                                              const struct schema *metrics, size_t length);
void feature_plan_free(struct feature_plan *plan);
