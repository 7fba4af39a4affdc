/* nmon for Linux. Checked against the output of 16n. Every value is a level or a rate, and its MB
 * and KB are MiB and KiB.
 *
 * - User% includes nice, and Sys% the interrupts.
 * - Runnable includes nmon itself.
 * - Partitions and stacked disks are listed beside their disks, so the traffic comes from VM.
 * - A file system's type is not given, and what is used includes root's reserve. */
#include "collector/collector.h"

static const struct metric_row rows[] = {
    GAUGE("CPU_ALL:CPUs", "cpu.cores", 1),
    GAUGE("CPU_ALL:User%", "raw.user_time", PERCENT),
    GAUGE("CPU_ALL:Sys%", "raw.system_time", PERCENT),
    GAUGE("CPU_ALL:Wait%", "raw.iowait_time", PERCENT),
    GAUGE("CPU_ALL:Steal%", "raw.steal_time", PERCENT),
    GAUGE("CPU_ALL:Idle%", "raw.idle_time", PERCENT),
    GAUGE("PROC:Runnable", "raw.running", 1),
    GAUGE("PROC:Blocked", "io.blocked", 1),
    GAUGE("PROC:pswitch", "raw.switches", 1),
    GAUGE("PROC:fork", "proc.forks", 1),

    GAUGE("MEM:memtotal", "mem.total", MIB),
    GAUGE("MEM:memfree", "raw.mem_free", MIB),
    GAUGE("MEM:cached", "raw.mem_cached", MIB),
    GAUGE("MEM:buffers", "raw.mem_buffers", MIB),
    GAUGE("MEM:memshared", "raw.mem_shared", MIB),
    GAUGE("MEM:swaptotal", "raw.swap_total", MIB),
    GAUGE("MEM:swapfree", "raw.swap_free", MIB),
    GAUGE("VM:nr_dirty", "raw.pages_dirty", 1),
    GAUGE("VM:pgfault/s", "raw.faults", 1),
    GAUGE("VM:pgmajfault/s", "mem.major_faults", 1),
    GAUGE("VM:pgpgin/s", "io.read", KIB),
    GAUGE("VM:pgpgout/s", "io.write", KIB),
    GAUGE("VM:pswpin/s", "raw.pages_in", 1),
    GAUGE("VM:pswpout/s", "raw.pages_out", 1),

    GAUGE("@:DISKBUSY", "disk.busy", PERCENT),
    GAUGE("@:JFSFILE", "fs.used", PERCENT),
    TALLY("@:JFSFILE", "fs.untyped"),
    GAUGE("@:read-KB/s", "net.receive", KIB),
    GAUGE("@:write-KB/s", "net.send", KIB),
    {0},
};

static const struct metric_row packets[] = {
    GAUGE("@:read/s", "net.packets", 1),
    GAUGE("@:write/s", "net.packets", 1),
    {0},
};

static const struct metric_group groups[] = {
    {"nmon", rows, NULL},
    {"nmon", packets, SIGNATURE("CPU_ALL:Idle%")},
    {0},
};

extern const struct collector_format nmon_format;
const struct collector nmon_collector = {.rank = 15, .groups = groups, .formats = {&nmon_format}};
