/* Samples the processes: their number, the zombies, the Slurm jobs, and the columns of
 * frame/leaders.h. */
#pragma once

#include "sampler/sample.h"

struct top;

/* Counters of the whole node, each NaN if it is not known. */
struct node_totals {
    double uptime, forks, switches, tmpfs_bytes;
};

/* The directories must outlive the result. */
struct top *top_new(const char *proc, const char *sys);
void top_free(struct top *top);

/* Returns the node's Slurm job if it has just one, or else NULL. The texts are valid until the next
 * call. */
const char *add_top_columns(struct sample *sample, struct top *top, struct node_totals totals);
