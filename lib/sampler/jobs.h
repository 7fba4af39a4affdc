/* The columns of each Slurm job: what it uses of its own limits, from its cgroup. */
#pragma once

#include "sampler/top.h"

/* `top` must have had this sample. */
void add_job_columns(struct sample *sample, const struct job_cgroups *jobs,
                     struct kernel_files *files, struct top *top);
