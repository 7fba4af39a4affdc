/* The several names that one node goes by in logs. */
#pragma once

#include <stdbool.h>

/* Returns whether the two differ only in case, in that one has a domain, or in that one is of a
 * network, as n07-ib0 is. */
bool name_one_host(const char *a, const char *b);
/* Returns a text that is alike for all such names. The caller frees it. */
char *host_key(const char *name);
