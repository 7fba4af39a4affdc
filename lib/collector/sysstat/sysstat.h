/* What the readers of sar and sadf share, so that both give the same columns. */
#pragma once

#include "collector/format.h"

/* Zeroed means empty. */
struct sysstat {
    struct buf device;
    bool has_restarted;    /* since the last reading */
    struct names restarts; /* the node and time of the first sample after each */
};

void sysstat_free(struct sysstat *sysstat);

/* Returns a name such as sda, eth0 or cpu3, or an empty one for the sum of all devices. `heading`
 * is that of the column of devices. The name is valid until the next call. */
const char *sysstat_device(struct sysstat *sysstat, const char *heading, const char *id);
/* Returns the column for a heading of the activity whose first heading is `activity`. */
const char *sysstat_metric(const char *activity, const char *heading);

/* Adds LINUX-RESTART to the latest reading. */
MUST_CHECK int sysstat_mark_restart(struct sysstat *sysstat, struct collector_context *context,
                                    struct error *err);
