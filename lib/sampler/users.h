/* The names of the users who own processes. A directory server that hangs stalls no sample. */
#pragma once

#include <sys/types.h>

struct users;

/* The directory must outlive the result. */
struct users *users_new(const char *proc);
void users_free(struct users *users);
/* Returns the user's name, or the number if it has none; NULL if the process has ended. The text
 * lasts as long as `users`. */
const char *user_of_process(struct users *users, pid_t pid);
