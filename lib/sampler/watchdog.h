/* Runs a loop whose system calls may never return, as on a dead file server, on a helper thread.
 * A thread whose call takes too long is left behind, and a new one goes on with the next item.
 * That path is not tried again until the call has returned. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/statvfs.h>
#include <sys/types.h>

/* While a watchdog has this many threads left behind, its loops visit nothing. */
enum { MAX_STUCK_THREADS = 8 };

struct watchdog;
struct watched_thread;

struct watchdog *watchdog_new(void);
void watchdog_free(struct watchdog *watchdog);

/* Calls `visit` for each item below `count`, in order, while the caller waits. A visit may end at
 * any of the calls below, so it must hold nothing that needs releasing across them. */
void watchdog_for_each(struct watchdog *watchdog, size_t count,
                       void (*visit)(void *context, size_t item, struct watched_thread *thread),
                       void *context);

/* Returns whether a call for the path has been left behind, and has not returned. */
bool watchdog_is_stuck(struct watchdog *watchdog, const char *path);

/* These two set errno when they fail; EBUSY means that an earlier call for the path hung. The text
 * is valid until the next call. */
char *watched_read(struct watched_thread *thread, const char *path);
bool watched_statvfs(struct watched_thread *thread, const char *path, struct statvfs *result);
/* Returns the length of the text that was read last, which may hold NULs. */
size_t watched_length(const struct watched_thread *thread);
/* Returns NULL if the user has no name. The text is valid until the next call. */
const char *watched_user_name(struct watched_thread *thread, uid_t user);
