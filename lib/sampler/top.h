/* Samples the processes: their number, the zombies, the Slurm jobs, and the columns of
 * frame/leaders.h. */
#pragma once

#include "sampler/programs.h"
#include "sampler/sample.h"

struct top;

/* Counters of the whole node, each NaN if it is not known. */
struct node_totals {
    double uptime, forks, switches, tmpfs_bytes;
};

/* The directories and the jobs must outlive the result. */
struct top *top_new(const char *proc, const char *sys, const struct job_cgroups *jobs);
void top_free(struct top *top);

/* Returns the node's Slurm job if it has just one, or else NULL. The texts are valid until the next
 * call. */
const char *add_top_columns(struct sample *sample, struct top *top, struct node_totals totals);

/* These two come after that. A pid of 0 is nobody. */
void add_holder_columns(struct sample *sample, struct top *top, const char *device, pid_t pid);
struct job_load top_job_load(const struct top *top, const char *job);
/* Adds the columns of frame/usage.h, as of the last scan. */
void add_top_usage(struct sample *sample, struct top *top);
