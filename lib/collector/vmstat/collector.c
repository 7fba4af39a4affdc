/* vmstat of procps. Checked against vmstat(8), src/vmstat.c and a trace of 4.0.2.
 *
 * - -S changes the unit of the memory and swap columns, and the log does not show it. The default,
 *   KiB, is assumed. bi and bo are in KiB whatever -S says.
 * - r includes vmstat itself in 4.0.2, and not in every version. One task is always taken off,
 *   since one too many would make a job with a task for each core look like contention.
 * - Where there is a column gu, us leaves out the guests' time.
 * - There is no size of memory and no count of CPUs, and -a leaves out buff and cache. */
#include "collector/collector.h"

static const struct metric_row rows[] = {
    GAUGE("r", "raw.running", 1),
    GAUGE("b", "io.blocked", 1),
    GAUGE("swpd", "raw.swap_used", KIB),
    GAUGE("free", "raw.mem_free", KIB),
    GAUGE("buff", "raw.mem_buffers", KIB),
    GAUGE("cache", "raw.mem_cached", KIB),
    OTHER_SIZE("inact", KIB),
    OTHER_SIZE("active", KIB),
    GAUGE("si", "mem.swap_in", KIB),
    GAUGE("so", "mem.swap_out", KIB),
    GAUGE("bi", "io.read", KIB),
    GAUGE("bo", "io.write", KIB),
    GAUGE("in", "raw.interrupts", 1),
    GAUGE("cs", "raw.switches", 1),
    GAUGE("us", "raw.user_time", PERCENT),
    GAUGE("gu", "raw.user_time", PERCENT),
    GAUGE("sy", "raw.system_time", PERCENT),
    GAUGE("id", "raw.idle_time", PERCENT),
    GAUGE("wa", "raw.iowait_time", PERCENT),
    GAUGE("st", "raw.steal_time", PERCENT),
    {0},
};

static const struct metric_group groups[] = {{"vmstat", rows, SIGNATURE("swpd")}, {0}};

extern const struct collector_format vmstat_format;
const struct collector vmstat_collector = {
    .rank = 6, .groups = groups, .formats = {&vmstat_format}};
