/* Signal handling. On SIGINT or SIGTERM a filter stops reading and ends its stream. A second signal
 * ends the process at once. */
#pragma once

#include <stdbool.h>

/* Unless `graceful` is set, the first signal ends the process too. */
void interrupts_init(bool graceful);
/* Makes SIGHUP request a reload instead of ending the process. */
void interrupts_reload_on_hangup(void);
/* Raises again any signal that was caught, so that a shell's loop or make stops as well. */
void interrupts_reraise(void);
