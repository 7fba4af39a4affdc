/* Adds processes up to programs and groups, and finds those that lead in each use of the node. A
 * group is a Slurm job or else a cgroup, and a program is a group's processes of one command and
 * user. */
#pragma once

#include "frame/leaders.h"
#include "frame/usage.h"
#include "sampler/processes.h"

/* The texts are NULL if nobody leads, and are valid until the next update. */
struct leader {
    const char *command, *owner, *group;
    pid_t pid;
    double value, group_value;
};

/* What the node as a whole did since the last scan. */
struct node_activity {
    const double *forks; /* for each process of the table */
    double tmpfs_growth; /* in bytes */
};

struct programs;

/* The directory must outlive the result. */
struct programs *programs_new(const char *sys);
void programs_free(struct programs *programs);

/* Call it after each scan of the table. */
void programs_update(struct programs *programs, struct process_table *table,
                     struct node_activity activity);
struct leader programs_leader(const struct programs *programs, enum leader_kind kind);
/* Returns the number of Slurm jobs that have a process. `only` is the job if there is just one, or
 * else NULL. */
size_t programs_count_jobs(const struct programs *programs, const char **only);

struct job_load {
    pid_t largest; /* a process of its largest program, or 0 */
    double waited; /* seconds, for a CPU; NaN if it has no process */
};

/* `job` is such as "job 4412". */
struct job_load programs_job_load(const struct programs *programs, const char *job);
/* Adds those that run outside jobs to a list of frame/commands.h. */
void programs_list_commands(const struct programs *programs, struct buf *list);
/* Gives the programs in turn, from `at` = 0, with all but the name of the user. */
bool programs_next_use(const struct programs *programs, size_t *at, struct use *use, uid_t *user);
/* Returns the process's command as UTF-8, or NULL if it is in no program. */
const char *process_command(const struct process *process);
