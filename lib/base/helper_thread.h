/* Threads for calls that may never return. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Signals stay blocked in the thread, as a stuck one could not handle them. A `stack_bytes` of 0 is
 * the default. */
bool helper_thread_start(pthread_t *id, size_t stack_bytes, void *(*run)(void *), void *argument);
/* The thread calls this first. A call that not even SIGKILL ends must not keep the output open for
 * its reader. */
void helper_thread_close_output(void);

/* Its waits go by monotonic_seconds. */
void condition_init(pthread_cond_t *condition);
void condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline);
