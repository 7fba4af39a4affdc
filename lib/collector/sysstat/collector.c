/* sysstat, under the names of sadf -d and iostat. Checked against sar(1) and the output of 12.6.1,
 * and against rndr_stats.c and rd_stats.c. Every value is a level or a rate, and kB means KiB.
 *
 * - -u gives %user and %nice with the guests' time, and %system with the interrupts'. -u ALL gives
 *   %usr, %nice and %sys without them.
 * - runq-sz leaves out the sampler.
 * - There is no size of memory, and kbslab includes what can be reclaimed.
 * - pgscand/s adds up all of the kernel's pgscan_direct*, pgscan_direct_throttle too.
 * - %ufsused counts root's reserve as used, which df(1) does not.
 * - Older versions call TCP's retrseg/s retrans/s, as they do NFS's.
 * - A file system's type is not given, so images are known by their devices. */
#include "collector/collector.h"

/* The reader takes these from the first line of a report. */
static const struct metric_row banner[] = {
    GAUGE("CPUs", "cpu.cores", 1), GAUGE("PAGESIZE", "raw.page_size", 1), {0}};

static const struct metric_row cpu_summary[] = {
    GAUGE("%user", "raw.user_time", PERCENT),
    GAUGE("%nice", "raw.user_time", PERCENT),
    GAUGE("%system", "raw.system_time", PERCENT),
    {0},
};

static const struct metric_row cpu_detail[] = {
    GAUGE("%usr", "raw.user_time", PERCENT),    GAUGE("%nice", "raw.user_time", PERCENT),
    GAUGE("%guest", "raw.user_time", PERCENT),  GAUGE("%gnice", "raw.user_time", PERCENT),
    GAUGE("%sys", "raw.system_time", PERCENT),  GAUGE("%irq", "raw.system_time", PERCENT),
    GAUGE("%soft", "raw.system_time", PERCENT), {0},
};

static const struct metric_row node[] = {
    GAUGE("LINUX-RESTART", "raw.restart_mark", 1),
    GAUGE("%iowait", "raw.iowait_time", PERCENT),
    GAUGE("%steal", "raw.steal_time", PERCENT),
    GAUGE("%idle", "raw.idle_time", PERCENT),
    TALLY("cpu$:%idle", "raw.cores_seen"),
    GAUGE("proc/s", "proc.forks", 1),
    GAUGE("cswch/s", "raw.switches", 1),
    GAUGE("intr/s", "raw.interrupts", 1),
    GAUGE("runq-sz", "raw.runnable", 1),
    GAUGE("plist-sz", "proc.threads", 1),
    GAUGE("ldavg-1", "raw.load", 1),
    GAUGE("file-nr", "proc.files", 1),
    GAUGE("%scpu", "cpu.pressure", PERCENT),
    GAUGE("%smem", "mem.pressure", PERCENT),
    GAUGE("%sio", "io.pressure", PERCENT),

    GAUGE("kbmemused", "raw.mem_in_use", KIB),
    GAUGE("%memused", "raw.mem_in_use_share", PERCENT),
    GAUGE("kbmemfree", "raw.mem_free", KIB),
    GAUGE("kbavail", "raw.mem_available", KIB),
    GAUGE("kbbuffers", "raw.mem_buffers", KIB),
    GAUGE("kbcached", "raw.mem_cached", KIB),
    GAUGE("kbanonpg", "raw.mem_anon", KIB),
    GAUGE("kbshmem", "raw.mem_shared", KIB),
    GAUGE("kbslab", "raw.mem_all_slab", KIB),
    GAUGE("kbdirty", "raw.mem_dirty", KIB),
    GAUGE("kbswpused", "raw.swap_used", KIB),
    OTHER_SIZE("kb*", KIB),
    GAUGE("fault/s", "raw.faults", 1),
    GAUGE("majflt/s", "mem.major_faults", 1),
    GAUGE("pgscand/s", "mem.reclaim", 1),
    GAUGE("pswpin/s", "raw.pages_in", 1),
    GAUGE("pswpout/s", "raw.pages_out", 1),
    GAUGE("pgpgin/s", "io.read", KIB),
    GAUGE("pgpgout/s", "io.write", KIB),

    GAUGE("oseg/s", "tcp.segments", 1),
    GAUGE("retrseg/s", "tcp.retransmits", 1),
    {0},
};

static const struct metric_row queue[] = {GAUGE("blocked", "io.blocked", 1), {0}};
static const struct metric_row old_tcp[] = {GAUGE("retrans/s", "tcp.retransmits", 1), {0}};

static const struct metric_row transfers[] = {
    GAUGE("bread/s", "io.read", SECTOR),
    GAUGE("bwrtn/s", "io.write", SECTOR),
    {0},
};

static const struct metric_row devices[] = {
    /* Without -p, older versions name RAM disks and loop devices by their numbers. */
    EXCLUDED("dev1-$:*"),
    EXCLUDED("dev7-$:*"),
    PER_DEVICE(GAUGE, "%util", "disk.busy", PERCENT),
    PER_DEVICE(GAUGE, "aqu-sz", "disk.queue", 1),
    PER_DEVICE(GAUGE, "avgqu-sz", "disk.queue", 1),
    PER_DEVICE(GAUGE, "await", "disk.await", MILLI),
    /* iostat -x gives no mean of both, so the slower counts. */
    PER_DEVICE(GAUGE, "r_await", "disk.await", MILLI),
    PER_DEVICE(GAUGE, "w_await", "disk.await", MILLI),

    PER_DEVICE(GAUGE, "rxkB/s", "net.receive", KIB),
    PER_DEVICE(GAUGE, "txkB/s", "net.send", KIB),
    PER_DEVICE(GAUGE, "rxpck/s", "net.packets", 1),
    PER_DEVICE(GAUGE, "txpck/s", "net.packets", 1),
    PER_DEVICE(GAUGE, "rxerr/s", "net.errors", 1),
    PER_DEVICE(GAUGE, "txerr/s", "net.errors", 1),
    PER_DEVICE(GAUGE, "rxdrop/s", "net.drops", 1),
    PER_DEVICE(GAUGE, "txdrop/s", "net.drops", 1),

    EXCLUDED("/dev/loop$:*"),
    EXCLUDED("/dev/sr$:*"),
    PER_DEVICE(GAUGE, "MBfsused", "raw.fs_used", MIB),
    PER_DEVICE(GAUGE, "MBfsfree", "raw.fs_free", MIB),
    PER_DEVICE(GAUGE, "%ufsused", "raw.fs_unavailable", PERCENT),
    PER_DEVICE(GAUGE, "Iused", "raw.inodes_used", 1),
    PER_DEVICE(GAUGE, "Ifree", "raw.inodes_free", 1),

    PER_DEVICE(GAUGE, "degC", "temp.sensor", 1),
    {0},
};

static const struct metric_row disk_traffic[] = {
    PER_DEVICE(GAUGE, "rkB/s", "raw.disk_read", KIB),
    PER_DEVICE(GAUGE, "wkB/s", "raw.disk_write", KIB),
    GAUGE("@:rMB/s", "raw.disk_read", MIB),
    GAUGE("@:wMB/s", "raw.disk_write", MIB),
    GAUGE("@:kB_read/s", "raw.disk_read", KIB),
    GAUGE("@:kB_wrtn/s", "raw.disk_write", KIB),
    GAUGE("@:MB_read/s", "raw.disk_read", MIB),
    GAUGE("@:MB_wrtn/s", "raw.disk_write", MIB),
    GAUGE("@:rsec/s", "raw.disk_read", SECTOR),
    GAUGE("@:wsec/s", "raw.disk_write", SECTOR),
    PER_DEVICE(GAUGE, "rd_sec/s", "raw.disk_read", SECTOR),
    PER_DEVICE(GAUGE, "wr_sec/s", "raw.disk_write", SECTOR),
    {0},
};

static const struct metric_group groups[] = {
    {"sysstat", banner, NULL},
    {"sysstat", cpu_summary, SIGNATURE("%user")},
    {"sysstat", cpu_detail, SIGNATURE("%usr")},
    {"sysstat", node, NULL},
    {"sysstat", queue, SIGNATURE("runq-sz")},
    {"sysstat", old_tcp, SIGNATURE("atmptf/s")},
    {"sysstat", transfers, NULL},
    {"sysstat", devices, NULL},
    {"sysstat", disk_traffic, NULL},
    {0},
};

extern const struct collector_format sadf_format, pidstat_format, sar_format, iostat_format;
const struct collector sysstat_collector = {
    .rank = 4,
    .groups = groups,
    .formats = {&sadf_format, &pidstat_format, &sar_format, &iostat_format}};
