/* Finds the cgroups of the node's Slurm jobs. */
#pragma once

#include "sampler/kernel_files.h"

struct job_cgroup {
    char *path; /* under /sys/fs/cgroup, and in version 1 under each controller there */
    bool is_version_1;
    uint64_t number; /* 0 while it is not known */
};

/* Zeroed at the start. */
struct job_cgroups {
    struct job_cgroup *items;
    size_t count;
    double listing_due;
};

void job_cgroups_update(struct job_cgroups *jobs, struct kernel_files *files, double now);
/* Returns the number of the job whose folder has this name, such as a SLUID; or 0. */
uint64_t job_in_folder(const struct job_cgroups *jobs, const char *name);
void job_cgroups_free(struct job_cgroups *jobs);
