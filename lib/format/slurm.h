/* Reads Slurm's tables as labels: the jobs of sacct -P, and the drains of sacctmgr show event -P.
 */
#pragma once

#include "frame/keys.h"
#include "frame/sink.h"

/* Returns a sink that turns such a table into one row for each node, with node, start and end, and
 * with `job` and `app` or with `label` as texts that are not keys. Any other table passes
 * unchanged. */
struct sink *slurm_labels_new(struct sink *next);
/* Does the same, and keeps the `reason` of a drain. */
struct sink *slurm_drains_new(struct sink *next);

/* NULL, and Slurm's words for a time that has not come, give NaN. */
MUST_CHECK int slurm_parse_time(const char *text, double *seconds, struct error *err);
/* Slurm's times have no zone, so a span may seem to end before it starts when summer time ends.
 * Returns it with each end in the pass of the repeated hour that puts them in order. */
struct span slurm_mend_span(struct span span);
/* Returns whether a job has started, and was given nodes. */
bool slurm_has_run(struct span span, const char *nodes);
/* Returns whether the id is missing or that of a step, such as 88.batch, which its job covers. */
bool slurm_is_step(const char *id);
