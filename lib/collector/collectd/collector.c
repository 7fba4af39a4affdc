/* collectd, as PLUGIN/TYPE.VALUE. Checked against types.db and the output of 5.12. Sizes are in
 * bytes. With StoreRates, a counter's column is a rate, and ends in /s.
 *
 * - The cpu plugin gives each CPU's ticks, each CPU's percentages, or the percentages of all.
 * - The memory plugin's parts add up to the total. Its cached memory includes what is shared.
 * - df names a mount point with hyphens for its slashes, and does not give its type.
 * - ps_state counts processes and not their threads, so it is no run queue. */
#include "collector/collector.h"
#include "collector/collectd/parser.h"

#define EITHER(name, into, factor) COUNTER(name, into, factor), GAUGE(name "/s", into, factor)
#define CPU_ROWS(ROW, before, factor)                                                              \
    ROW(before "user", "raw.user_time", factor), ROW(before "nice", "raw.user_time", factor),      \
        ROW(before "system", "raw.system_time", factor),                                           \
        ROW(before "interrupt", "raw.system_time", factor),                                        \
        ROW(before "softirq", "raw.system_time", factor),                                          \
        ROW(before "wait", "raw.iowait_time", factor),                                             \
        ROW(before "steal", "raw.steal_time", factor), ROW(before "idle", "raw.idle_time", factor)

static const struct metric_row all_cpus[] = {
    CPU_ROWS(GAUGE, "cpu/percent-", PERCENT),
    GAUGE("cpu/count", "cpu.cores", 1),
    {0},
};

static const struct metric_row each_cpu[] = {
    CPU_ROWS(EITHER, "cpu-$/cpu-", TICK),
    CPU_ROWS(GAUGE, "cpu-$/percent-", PERCENT),
    TALLY("cpu-$/*-idle*", "raw.cores_seen"),
    {0},
};

static const struct metric_row node[] = {
    GAUGE("load/load.shortterm", "raw.load", 1),
    GAUGE("uptime/uptime", "raw.uptime", 1),
    EITHER("contextswitch/contextswitch", "raw.switches", 1),
    EITHER("processes/fork_rate", "proc.forks", 1),
    GAUGE("processes/ps_state-blocked", "io.blocked", 1),
    GAUGE("processes/ps_state-zombies", "proc.zombies", 1),
    GAUGE("fhcount/file_handles-used", "proc.files", 1),
    GAUGE("fhcount/file_handles-max", "proc.file_limit", 1),

    GAUGE("memory/memory-used", "mem.total", 1),
    GAUGE("memory/memory-free", "mem.total", 1),
    GAUGE("memory/memory-buffered", "mem.total", 1),
    GAUGE("memory/memory-cached", "mem.total", 1),
    GAUGE("memory/memory-slab*", "mem.total", 1),
    GAUGE("memory/memory-free", "raw.mem_free", 1),
    GAUGE("memory/memory-buffered", "raw.mem_buffers", 1),
    GAUGE("memory/memory-cached", "raw.mem_cached", 1),
    GAUGE("memory/memory-slab_unrecl", "raw.mem_slab", 1),
    GAUGE("memory/memory-slab_recl", "raw.mem_reclaimable", 1),
    GAUGE("zfs_arc/cache_size-arc", "raw.mem_arc", 1),
    GAUGE("zfs_arc/cache_size-c_min", "raw.mem_arc_least", 1),
    GAUGE("swap/swap-used", "raw.swap_used", 1),
    EITHER("swap/swap_io-in", "raw.pages_in", 1),
    EITHER("swap/swap_io-out", "raw.pages_out", 1),
    EITHER("vmem/vmpage_faults.minflt", "raw.faults", 1),
    EITHER("vmem/vmpage_faults.majflt", "mem.major_faults", 1),

    NO_MEMORY_DISKS("disk-", "/*"),
    EITHER("disk-@/disk_io_time.io_time", "disk.busy", MILLI),
    EITHER("disk-@/disk_io_time.weighted_io_time", "disk.queue", MILLI),
    EITHER("disk-@/disk_octets.read", "raw.disk_read", 1),
    EITHER("disk-@/disk_octets.write", "raw.disk_write", 1),

    EXCLUDED("df-snap-*/*"),
    GAUGE("df-@/df_complex-used", "raw.fs_used", 1),
    TALLY("df-@/df_complex-used", "fs.untyped"),
    GAUGE("df-@/df_complex-free", "raw.fs_available", 1),
    GAUGE("df-@/df_inodes-used", "raw.inodes_used", 1),
    GAUGE("df-@/df_inodes-free", "raw.inodes_free", 1),

    EITHER("interface-@/if_octets.rx", "net.receive", 1),
    EITHER("interface-@/if_octets.tx", "net.send", 1),
    EITHER("interface-@/if_packets.rx", "net.packets", 1),
    EITHER("interface-@/if_packets.tx", "net.packets", 1),
    EITHER("interface-@/if_errors.rx", "net.errors", 1),
    EITHER("interface-@/if_errors.tx", "net.errors", 1),
    EITHER("interface-@/if_dropped.rx", "net.drops", 1),
    EITHER("interface-@/if_dropped.tx", "net.drops", 1),
    {0},
};

static const struct metric_group groups[] = {
    {"collectd", all_cpus, NULL},
    {"collectd", each_cpu, NULL},
    {"collectd", node, NULL},
    {0},
};

const struct collector collectd_collector = {
    .rank = 17, .groups = groups, .formats = {&collectd_format}};
