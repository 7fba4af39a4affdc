/* Matches the shell's extended patterns, such as +([0-9]). */
#pragma once

#include <errno.h>
#include <fnmatch.h>

#include "base/mem.h"

/* `flags` are further ones for fnmatch, which allocates for such patterns, and may take a failure
 * for a mismatch. */
static inline bool extglob_matches(const char *pattern, const char *text, int flags)
{
    errno = 0;
    int status = fnmatch(pattern, text, FNM_EXTMATCH | flags);
    if (status != 0 && errno == ENOMEM)
        mem_exhausted();
    return status == 0;
}
