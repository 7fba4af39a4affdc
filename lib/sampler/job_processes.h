/* Finds each process's Slurm job, and the processes that have outlived theirs. */
#pragma once

#include "sampler/processes.h"
#include "sampler/watchdog.h"

/* Reads the process's cgroup, and gives it its owner. */
void read_owner(struct process_table *table, struct process *process,
                struct watched_thread *thread);
/* Call it after all have been read. */
void find_leftovers(struct process_table *table);

static inline bool is_stepd(const char *command)
{
    return strcmp(command, "slurmstepd") == 0;
}
