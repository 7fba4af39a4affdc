/* The names of the users who own processes. A directory server that hangs stalls no sample. */
#pragma once

#include <sys/types.h>

struct users;

struct users *users_new(void);
void users_free(struct users *users);
/* Returns the number if the user has no name. The text lasts as long as `users`. */
const char *user_name(struct users *users, uid_t user);
