/* Follows a task that sleeps in state D without ever waking, and finds what it waits for. One that
 * works on a slow disk is in that state most of the time too, but wakes for each request. */
#pragma once

#include "sampler/processes.h"
#include "sampler/watchdog.h"

/* Call it in each scan, after the process has been read if it is to be. */
void follow_stuck_task(const struct process_table *table, struct process *process, bool has_run,
                       struct watched_thread *thread);

/* Returns for how long a task of the process has been stuck, or 0. */
static inline double stuck_seconds(const struct process_table *table, const struct process *process)
{
    return process->stuck.wait ? table->now - process->stuck.since : 0;
}
