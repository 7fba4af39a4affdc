/* Runs a command as the shell would, and counts what it and its descendants use. */
#pragma once

#include <signal.h>

#include "base/buf.h"

/* How this process was started, which the command inherits. */
struct inherited_signals {
    sigset_t ignored, blocked;
};

/* Call it before anything sets a handler. */
struct inherited_signals inherited_signals(void);

/* Passes on the signals that are sent to this process alone. Gives the status as wait(2) does, and
 * adds the command's line of sacct -P, with a header. `hidden` is a descriptor that it must not
 * get.
 */
MUST_CHECK int command_run(char *const *argv, const struct inherited_signals *signals, int hidden,
                           int *status, struct buf *record, struct error *err);
/* Waits for this process's other children, and then ends it as the command ended. */
_Noreturn void end_as_command(int status);
