/* Ganglia's gmond; ../dcgm has the GPUs. Checked against libmetrics/linux/metrics.c of
 * ganglia/monitor-core and the docs of M100 ExaData. Every value is a level or a rate.
 *
 * - cpu_system includes cpu_intr and cpu_sintr.
 * - proc_run leaves out the sampler, and proc_total counts threads.
 * - Memory is in KiB, under names that Telegraf gives to bytes. mem_shared is not Shmem.
 * - part_max_used is the fullest writable local file system, and counts root's reserve as used. */
#include "collector/collector.h"

static const struct metric_row rows[] = {
    GAUGE("boottime", "raw.boot_time", 1),
    GAUGE("cpu_num", "cpu.cores", 1),
    GAUGE("cpu_user", "raw.user_time", PERCENT),
    GAUGE("cpu_nice", "raw.user_time", PERCENT),
    GAUGE("cpu_system", "raw.system_time", PERCENT),
    GAUGE("cpu_wio", "raw.iowait_time", PERCENT),
    GAUGE("cpu_steal", "raw.steal_time", PERCENT),
    GAUGE("cpu_idle", "raw.idle_time", PERCENT),
    OTHER_GAUGE("cpu_aidle"),
    GAUGE("load_one", "raw.load", 1),
    GAUGE("proc_run", "raw.runnable", 1),
    GAUGE("proc_total", "proc.threads", 1),
    GAUGE("mem_total", "mem.total", KIB),
    GAUGE("mem_free", "raw.mem_free", KIB),
    GAUGE("mem_buffers", "raw.mem_buffers", KIB),
    GAUGE("mem_cached", "raw.mem_cached", KIB),
    GAUGE("swap_total", "raw.swap_total", KIB),
    GAUGE("swap_free", "raw.swap_free", KIB),
    GAUGE("part_max_used", "fs.used", PERCENT),
    OTHER_GAUGE("disk_free"),
    OTHER_GAUGE("disk_total"),
    GAUGE("bytes_in", "net.receive", 1),
    GAUGE("bytes_out", "net.send", 1),
    GAUGE("pkts_in", "net.packets", 1),
    GAUGE("pkts_out", "net.packets", 1),
    {0},
};

static const struct metric_group groups[] = {
    {"Ganglia", rows, SIGNATURE("cpu_aidle", "cpu_wio", "load_one", "part_max_used")},
    {0},
};

const struct collector ganglia_collector = {.rank = 11, .groups = groups};
