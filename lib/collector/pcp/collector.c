/* PCP's Linux agent, as pmrep -o csv names it: METRIC, or METRIC-INSTANCE. Checked against pminfo
 * -d and the output of 6.0. pmrep turns counters into rates. Sizes are in KiB and times in
 * milliseconds, unless its options scale them, which the file does not show.
 *
 * - kernel.all.cpu.user includes the guests' time, and sys leaves out the interrupts'.
 * - kernel.all.running includes the agent. */
#include "collector/collector.h"

static const struct metric_row rows[] = {
    GAUGE("hinv.ncpu", "cpu.cores", 1),
    GAUGE("kernel.all.uptime", "raw.uptime", 1),
    GAUGE("kernel.all.cpu.user", "raw.user_time", MILLI),
    GAUGE("kernel.all.cpu.nice", "raw.user_time", MILLI),
    GAUGE("kernel.all.cpu.sys", "raw.system_time", MILLI),
    GAUGE("kernel.all.cpu.intr", "raw.system_time", MILLI),
    GAUGE("kernel.all.cpu.wait.total", "raw.iowait_time", MILLI),
    GAUGE("kernel.all.cpu.steal", "raw.steal_time", MILLI),
    GAUGE("kernel.all.cpu.idle", "raw.idle_time", MILLI),
    GAUGE("kernel.all.load-1 minute", "raw.load", 1),
    GAUGE("kernel.all.running", "raw.running", 1),
    GAUGE("kernel.all.blocked", "io.blocked", 1),
    GAUGE("kernel.all.nprocs", "proc.threads", 1),
    GAUGE("kernel.all.pswitch", "raw.switches", 1),
    GAUGE("kernel.all.intr", "raw.interrupts", 1),
    GAUGE("kernel.all.sysfork", "proc.forks", 1),
    GAUGE("kernel.all.pressure.cpu.some.total", "cpu.pressure", MICRO),
    GAUGE("kernel.all.pressure.memory.some.total", "mem.pressure", MICRO),
    GAUGE("kernel.all.pressure.io.some.total", "io.pressure", MICRO),
    GAUGE("vfs.files.count", "proc.files", 1),
    GAUGE("vfs.files.max", "proc.file_limit", 1),

    GAUGE("mem.physmem", "mem.total", KIB),
    GAUGE("mem.util.available", "raw.mem_available", KIB),
    GAUGE("mem.util.free", "raw.mem_free", KIB),
    GAUGE("mem.util.bufmem", "raw.mem_buffers", KIB),
    GAUGE("mem.util.cached", "raw.mem_cached", KIB),
    GAUGE("mem.util.anonpages", "raw.mem_anon", KIB),
    GAUGE("mem.util.shmem", "raw.mem_shared", KIB),
    GAUGE("mem.util.slabUnreclaimable", "raw.mem_slab", KIB),
    GAUGE("mem.util.slabReclaimable", "raw.mem_reclaimable", KIB),
    GAUGE("mem.util.dirty", "raw.mem_dirty", KIB),
    GAUGE("mem.util.swapTotal", "raw.swap_total", KIB),
    GAUGE("mem.util.swapFree", "raw.swap_free", KIB),
    OTHER_SIZE("mem.util.*", KIB),
    GAUGE("mem.vmstat.pgfault", "raw.faults", 1),
    GAUGE("mem.vmstat.pgmajfault", "mem.major_faults", 1),
    GAUGE("mem.vmstat.pgpgin", "io.read", KIB),
    GAUGE("mem.vmstat.pgpgout", "io.write", KIB),
    GAUGE("mem.vmstat.pswpin", "raw.pages_in", 1),
    GAUGE("mem.vmstat.pswpout", "raw.pages_out", 1),
    GAUGE("mem.vmstat.pgscan_direct", "mem.reclaim", 1),
    GAUGE("mem.vmstat.oom_kill", "mem.oom_kills", 1),

    NO_MEMORY_DISKS("disk.dev.*-", ""),
    GAUGE("disk.dev.avactive-@", "disk.busy", MILLI),
    GAUGE("disk.dev.aveq-@", "disk.queue", MILLI),
    GAUGE("disk.dev.read-@", "raw.disk_requests", 1),
    GAUGE("disk.dev.write-@", "raw.disk_requests", 1),
    GAUGE("disk.dev.read_rawactive-@", "raw.disk_wait", MILLI),
    GAUGE("disk.dev.write_rawactive-@", "raw.disk_wait", MILLI),
    GAUGE("disk.dev.read_bytes-@", "raw.disk_read", KIB),
    GAUGE("disk.dev.write_bytes-@", "raw.disk_write", KIB),

    EXCLUDED("filesys.*-/dev/loop$"),
    EXCLUDED("filesys.*-/dev/sr$"),
    GAUGE("filesys.used-@", "raw.fs_used", KIB),
    GAUGE("filesys.free-@", "raw.fs_free", KIB),
    GAUGE("filesys.avail-@", "raw.fs_available", KIB),
    GAUGE("filesys.usedfiles-@", "raw.inodes_used", 1),
    GAUGE("filesys.freefiles-@", "raw.inodes_free", 1),

    GAUGE("network.interface.in.bytes-@", "net.receive", 1),
    GAUGE("network.interface.out.bytes-@", "net.send", 1),
    GAUGE("network.interface.in.packets-@", "net.packets", 1),
    GAUGE("network.interface.out.packets-@", "net.packets", 1),
    GAUGE("network.interface.in.errors-@", "net.errors", 1),
    GAUGE("network.interface.out.errors-@", "net.errors", 1),
    GAUGE("network.interface.in.drops-@", "net.drops", 1),
    GAUGE("network.interface.out.drops-@", "net.drops", 1),
    GAUGE("network.tcp.outsegs", "tcp.segments", 1),
    GAUGE("network.tcp.retranssegs", "tcp.retransmits", 1),
    {0},
};

static const struct metric_row second_choices[] = {
    GAUGE("mem.freemem", "raw.mem_free", KIB),
    GAUGE("disk.all.read_bytes", "io.read", KIB),
    GAUGE("disk.all.write_bytes", "io.write", KIB),
    {0},
};

static const struct metric_group groups[] = {
    {"PCP", rows, NULL},
    {"PCP", second_choices, NULL},
    {0},
};

const struct collector pcp_collector = {.rank = 16, .groups = groups};
