/* Warnings about what was skipped, filled in or ignored. The program's listener prints them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

void note_set_listener(void (*listener)(const char *message));
void note(const char *format, ...) PRINTF_LIKE(1);
/* Drops the notes from a call with true to its match with false, as of input that is read again. */
void note_mute(bool mutes);
/* Drops a note that is one of the last few, as where a log is read more than once. */
void note_drop_repeats(void);

/* Counts an event that may repeat without end, and describes only the first few. */
void note_tally(size_t *count, const char *format, ...) PRINTF_LIKE(2);

/* Tallies a line that was skipped. One reason is described for the first few files only. */
void note_skipped(size_t *count, const char *file, uint64_t line, const char *why);
/* Counts lines that were left out as damaged, for a report that must own up to them. */
void count_unread_lines(size_t count);
size_t unread_lines(void);
/* Reports the reasons that were not described for every file. Call it at the end of a run. */
void note_sum_up(void);

/* Reports the total of such events, if some of them were not described. */
void note_total(size_t count, const char *what);

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
