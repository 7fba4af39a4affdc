/* Remarks that are not errors: what was skipped, filled or ignored. The program shows them. */
#pragma once

#include <stddef.h>

#include "base/error.h"

void note_set_listener(void (*listener)(const char *message));
void note(const char *format, ...) PRINTF_LIKE(1);

/* Counts an event that may repeat without end, and describes only the first few. */
void note_tally(size_t *count, const char *format, ...) PRINTF_LIKE(2);

/* Gives the total of a tally, if some of its events went undescribed. */
void note_total(size_t count, const char *what);

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
