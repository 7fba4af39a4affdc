/* atop -P, as its reader names and scales it: CPU time in cores, sizes in bytes, and counts a
 * second. Checked against atop(1) and the output of 2.8.1.
 *
 * - user includes the guests' time.
 * - Only later versions give the available memory. There is no count of the running tasks.
 * - A disk's queue is given only for the time in which it was busy. */
#include "collector/collector.h"

#define DISK_ROWS(label)                                                                           \
    GAUGE("@:" label "_busy_ms/s", "disk.busy", MILLI),                                            \
        GAUGE("@:" label "_reads/s", "raw.disk_requests", 1),                                      \
        GAUGE("@:" label "_writes/s", "raw.disk_requests", 1)

static const struct metric_row node[] = {
    GAUGE("CPU_count", "cpu.cores", 1),
    GAUGE("CPU_user", "raw.user_time", 1),
    GAUGE("CPU_nice", "raw.user_time", 1),
    GAUGE("CPU_system", "raw.system_time", 1),
    GAUGE("CPU_irq", "raw.system_time", 1),
    GAUGE("CPU_softirq", "raw.system_time", 1),
    GAUGE("CPU_wait", "raw.iowait_time", 1),
    GAUGE("CPU_steal", "raw.steal_time", 1),
    GAUGE("CPU_idle", "raw.idle_time", 1),
    GAUGE("CPL_avg1", "raw.load", 1),
    GAUGE("CPL_switches/s", "raw.switches", 1),
    GAUGE("CPL_interrupts/s", "raw.interrupts", 1),
    GAUGE("PSI_cpu_some_us/s", "cpu.pressure", MICRO),
    GAUGE("PSI_memory_some_us/s", "mem.pressure", MICRO),
    GAUGE("PSI_io_some_us/s", "io.pressure", MICRO),

    GAUGE("MEM_total", "mem.total", 1),
    GAUGE("MEM_free", "raw.mem_free", 1),
    GAUGE("MEM_cache", "raw.mem_cached", 1),
    GAUGE("MEM_buffers", "raw.mem_buffers", 1),
    GAUGE("MEM_shared", "raw.mem_shared", 1),
    GAUGE("MEM_dirty", "raw.mem_dirty", 1),
    OTHER_SIZE("MEM_slab", 1),
    GAUGE("MEM_reclaimable", "raw.mem_reclaimable", 1),
    GAUGE("MEM_arc", "raw.mem_arc", 1),
    GAUGE("MEM_available", "raw.mem_available", 1),
    GAUGE("SWP_total", "raw.swap_total", 1),
    GAUGE("SWP_free", "raw.swap_free", 1),
    GAUGE("PAG_swap_in/s", "mem.swap_in", 1),
    GAUGE("PAG_swap_out/s", "mem.swap_out", 1),
    GAUGE("PAG_oom_kills/s", "mem.oom_kills", 1),

    DISK_ROWS("DSK"),
    DISK_ROWS("LVM"),
    DISK_ROWS("MDD"),
    GAUGE("@:DSK_read_sectors/s", "raw.disk_read", SECTOR),
    GAUGE("@:DSK_write_sectors/s", "raw.disk_write", SECTOR),

    GAUGE("NET_tcp_out/s", "tcp.segments", 1),
    GAUGE("NET_tcp_retransmits/s", "tcp.retransmits", 1),
    GAUGE("@:NET_rx_bytes/s", "net.receive", 1),
    GAUGE("@:NET_tx_bytes/s", "net.send", 1),
    GAUGE("@:NET_rx_packets/s", "net.packets", 1),
    GAUGE("@:NET_tx_packets/s", "net.packets", 1),
    GAUGE("@:IFB_rx_bytes/s", "net.receive", 1),
    GAUGE("@:IFB_tx_bytes/s", "net.send", 1),
    GAUGE("@:IFB_rx_packets/s", "net.packets", 1),
    GAUGE("@:IFB_tx_packets/s", "net.packets", 1),

    GAUGE("@:GPU_busy", "gpu.busy", PERCENT),
    GAUGE("@:GPU_total_kib", "raw.gpu_total", KIB),
    GAUGE("@:GPU_used_kib", "raw.gpu_used", KIB),
    {0},
};

static const struct metric_row second_choices[] = {GAUGE("CPL_cpus", "cpu.cores", 1), {0}};

static const struct metric_group groups[] = {
    {"atop", node, NULL},
    {"atop", second_choices, NULL},
    {0},
};

extern const struct collector_format atop_format;
const struct collector atop_collector = {.rank = 14, .groups = groups, .formats = {&atop_format}};
