/* The columns of each Slurm job: what it uses of its own limits, from its cgroup. */
#pragma once

#include "sampler/kernel_files.h"
#include "sampler/sample.h"

/* Zeroed at the start. */
struct job_cgroups {
    struct names folders; /* for version 1, those under the memory controller */
    char **names;         /* such as "job 4412"; NULL while a job's number is not known */
    double listing_due;
};

void add_job_columns(struct sample *sample, struct job_cgroups *jobs, struct kernel_files *files,
                     double now);
void job_cgroups_free(struct job_cgroups *jobs);
