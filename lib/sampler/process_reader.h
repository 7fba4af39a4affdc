/* Brings one process of the table up to date from its files in /proc. */
#pragma once

#include "sampler/processes.h"
#include "sampler/watchdog.h"

/* Returns the CPU seconds of a process of our pid namespace, or NaN if there is none. */
double process_clock(pid_t pid);

enum { MAX_THREADS_READ = 64 };

/* Reads a file of the process's directory, as watched_read does. */
char *read_process_file(const struct process_table *table, const struct process *process,
                        const char *name, struct watched_thread *thread);
/* Gives its first threads, and returns their number. */
size_t list_threads(const struct process_table *table, const struct process *process,
                    uint64_t ids[MAX_THREADS_READ]);

/* A visit for watchdog_for_each, whose context is the table. */
void refresh_process(void *context, size_t item, struct watched_thread *thread);
