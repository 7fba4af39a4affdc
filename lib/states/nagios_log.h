/* Reads the lines of nagios.log as events. */
#pragma once

#include "base/input.h"
#include "states/pivot.h"

#define DOWNTIME_KEY "downtime"

/* Zeroed, but for the first two, at the start. */
struct nagios_log {
    struct pivot *pivot;
    bool hard_only; /* pass over SOFT states */
    uint64_t line;  /* of the present file; the caller resets it */
    size_t states, others, malformed;
    struct buf text;
};

/* Whether the unread bytes begin a log: 1 or 0, or -1 if they are too few to tell. */
int nagios_log_recognise(const struct input *in);
/* Takes the whole lines that the input holds. `at_end` says that no more bytes will come. */
MUST_CHECK int nagios_log_take(struct nagios_log *log, struct input *in, bool at_end,
                               struct error *err);
/* Says what was skipped. */
void nagios_log_report(const struct nagios_log *log);
void nagios_log_free(struct nagios_log *log);
