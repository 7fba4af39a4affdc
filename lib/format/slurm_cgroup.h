/* The cgroups that Slurm makes for its jobs. */
#pragma once

#include <stddef.h>

/* Patterns for the folder of the jobs: in version 1; and in version 2 in a slice of systemd, or in
 * a container, seen from its host and from within. A node's name may be part of each. Users can
 * name cgroups of their own, but only in other places. */
#define SLURM_PARENT_1 "/slurm*/uid_*"
#define SLURM_IN_SLICE "/*.slice/*slurmstepd.scope"
#define SLURM_IN_CONTAINER "/system.slice/*.scope" SLURM_IN_SLICE
#define SLURM_AT_ROOT "/*slurmstepd.scope"
#define SLURM_PARENTS_2 SLURM_IN_SLICE "," SLURM_IN_CONTAINER "," SLURM_AT_ROOT

/* From Slurm 26.05 a job's folder is its SLUID, and its number follows this in the title of its
 * stepd. */
#define SLUID_PATTERN "s?????????????"
#define STEPD_TITLE "slurmstepd: ["

/* Finds the job's number or SLUID in a cgroup's path of this length. Returns where it starts and
 * sets `id_length`, or returns NULL if the cgroup is no job's. */
const char *slurm_job_of_cgroup(const char *path, size_t length, size_t *id_length);
