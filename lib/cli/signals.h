/* SIGINT and SIGTERM. A filter stops reading and ends its stream; a second signal ends it at once.
 */
#pragma once

#include <stdbool.h>

/* Unless `gentle`, the first signal ends the process too. */
void signals_init(bool gentle);
/* Makes SIGHUP a request to reload, where it would end the process. */
void signals_reload_on_hangup(void);
/* If a signal came, dies of it, so that a shell's loop or make stops as well. */
void signals_reraise(void);
