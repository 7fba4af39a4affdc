/* Keeps a history's folder within its limits. */
#pragma once

/* Removes the oldest of its segments, of whatever name, until they take at most `bytes` and none
 * has been unchanged for `seconds`. The newest of each name may be in use, so only its age removes
 * it. */
void prune_history(const char *folder, double bytes, double seconds);
