/* Brings one process of the table up to date from its files in /proc. */
#pragma once

#include "sampler/processes.h"
#include "sampler/watchdog.h"

/* Returns the CPU seconds of a process of our pid namespace, or NaN if there is none. */
double process_clock(pid_t pid);

/* A visit for watchdog_for_each, whose context is the table. */
void refresh_process(void *context, size_t item, struct watched_thread *thread);
