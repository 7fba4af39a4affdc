/* Telegraf's inputs, as MEASUREMENT_FIELD{TAGS}. Checked against cpu.go and the READMEs in
 * plugins/inputs of influxdata/telegraf. Sizes are in bytes, but for nvidia_smi's MiB.
 *
 * - usage_user and usage_nice leave out the guests' time.
 * - processes_running counts processes and not their threads, so it is no run queue.
 * - disk_free is what users can take, without root's reserve.
 * - kernel_vmstat and infiniband keep the kernel's units. */
#include "collector/collector.h"

#define CPU_ROWS(before, after)                                                                    \
    GAUGE(before "usage_user" after, "raw.user_time", PERCENT),                                    \
        GAUGE(before "usage_nice" after, "raw.user_time", PERCENT),                                \
        GAUGE(before "usage_guest" after, "raw.user_time", PERCENT),                               \
        GAUGE(before "usage_guest_nice" after, "raw.user_time", PERCENT),                          \
        GAUGE(before "usage_system" after, "raw.system_time", PERCENT),                            \
        GAUGE(before "usage_irq" after, "raw.system_time", PERCENT),                               \
        GAUGE(before "usage_softirq" after, "raw.system_time", PERCENT),                           \
        GAUGE(before "usage_iowait" after, "raw.iowait_time", PERCENT),                            \
        GAUGE(before "usage_steal" after, "raw.steal_time", PERCENT),                              \
        GAUGE(before "usage_idle" after, "raw.idle_time", PERCENT)

static const struct metric_row all_cpus[] = {CPU_ROWS("cpu_", "{cpu=cpu-total}"), {0}};

static const struct metric_row each_cpu[] = {
    CPU_ROWS("cpu_", ""),
    TALLY("cpu_usage_idle{cpu=cpu$}", "raw.cores_seen"),
    {0},
};

/* InfluxDB's export of one measurement has only the fields' names. */
static const struct metric_row cpu_fields[] = {CPU_ROWS("", ""), {0}};

static const struct metric_row memory[] = {
    GAUGE("mem_total", "mem.total", 1),
    GAUGE("mem_available", "raw.mem_available", 1),
    GAUGE("mem_free", "raw.mem_free", 1),
    GAUGE("mem_buffered", "raw.mem_buffers", 1),
    GAUGE("mem_cached", "raw.mem_cached", 1),
    GAUGE("mem_shared", "raw.mem_shared", 1),
    GAUGE("mem_sunreclaim", "raw.mem_slab", 1),
    GAUGE("mem_sreclaimable", "raw.mem_reclaimable", 1),
    GAUGE("mem_dirty", "raw.mem_dirty", 1),
    GAUGE("mem_swap_total", "raw.swap_total", 1),
    GAUGE("mem_swap_free", "raw.swap_free", 1),
    GAUGE("mem_huge_page_size", "raw.huge_page_size", 1),
    OTHER_SIZE("mem_used", 1),
    OTHER_SIZE("mem_active", 1),
    OTHER_SIZE("mem_inactive", 1),
    OTHER_SIZE("mem_slab", 1),
    {0},
};

#define DISK(name, into, factor) COUNTER("diskio_" name "{name=@}", into, factor)
#define MOUNT(name, into) GAUGE("disk_" name "{path=@}", into, 1)
#define LINK(name, into) COUNTER("net_" name "{interface=@}", into, 1)
#define GPU(name, into, factor) GAUGE("nvidia_smi_" name "{index=@}", into, factor)

static const struct metric_row node[] = {
    GAUGE("system_n_cpus", "cpu.cores", 1),
    GAUGE("system_load1", "raw.load", 1),
    GAUGE("system_uptime", "raw.uptime", 1),
    GAUGE("kernel_boot_time", "raw.boot_time", 1),
    COUNTER("kernel_context_switches", "raw.switches", 1),
    COUNTER("kernel_interrupts", "raw.interrupts", 1),
    COUNTER("kernel_processes_forked", "proc.forks", 1),
    GAUGE("zfs_arcstats_size", "raw.mem_arc", 1),
    GAUGE("zfs_arcstats_c_min", "raw.mem_arc_least", 1),
    PAGING_ROWS("kernel_vmstat_"),
    COUNTER("pressure_total{resource=cpu,type=some}", "cpu.pressure", MICRO),
    COUNTER("pressure_total{resource=memory,type=some}", "mem.pressure", MICRO),
    COUNTER("pressure_total{resource=io,type=some}", "io.pressure", MICRO),
    GAUGE("processes_blocked", "io.blocked", 1),
    GAUGE("procstat_lookup_running{exe=@}", "service.running", 1),
    GAUGE("processes_zombies", "proc.zombies", 1),
    GAUGE("processes_total_threads", "proc.threads", 1),
    GAUGE("linux_sysctl_fs_file*nr", "proc.files", 1),
    GAUGE("linux_sysctl_fs_file*max", "proc.file_limit", 1),

    NO_MEMORY_DISKS("diskio_*{name=", "}"),
    DISK("io_time", "disk.busy", MILLI),
    DISK("weighted_io_time", "disk.queue", MILLI),
    DISK("reads", "raw.disk_requests", 1),
    DISK("writes", "raw.disk_requests", 1),
    DISK("read_time", "raw.disk_wait", MILLI),
    DISK("write_time", "raw.disk_wait", MILLI),

    NO_IMAGES("disk_*{fstype=", "}"),
    EXCLUDED("disk_*{mode=ro}"),
    NO_INODE_LIMIT("disk_inodes_*{fstype=", "}"),
    REMOTE_TYPES("disk_used{path=@,fstype=", "}"),
    MOUNT("used", "raw.fs_used"),
    MOUNT("free", "raw.fs_available"),
    MOUNT("inodes_total", "raw.inodes"),
    MOUNT("inodes_free", "raw.inodes_free"),

    LINK("bytes_recv", "net.receive"),
    LINK("bytes_sent", "net.send"),
    LINK("packets_recv", "net.packets"),
    LINK("packets_sent", "net.packets"),
    LINK("err_in", "net.errors"),
    LINK("err_out", "net.errors"),
    LINK("drop_in", "net.drops"),
    LINK("drop_out", "net.drops"),
    GAUGE("net_speed{interface=@}", "net.speed", 1e6 / 8),
    COUNTER("net_tcp_outsegs", "tcp.segments", 1),
    COUNTER("net_tcp_retranssegs", "tcp.retransmits", 1),
    INFINIBAND_ROWS("infiniband_", "{device=@,port=@}"),

    GAUGE("sensors_temp_input{chip=@,feature=@}", "temp.sensor", 1),
    GAUGE("sensors_temp_input{chip=coretemp-*}", "temp.cpu", 1),
    GAUGE("sensors_temp_input{chip=k10temp-*}", "temp.cpu", 1),
    GAUGE("sensors_temp_crit{chip=@,feature=@}", "raw.temp_limit", 1),

    GPU("utilization_gpu", "gpu.busy", PERCENT),
    GPU("memory_used", "raw.gpu_used", MIB),
    GPU("memory_free", "raw.gpu_free", MIB),
    GPU("memory_total", "raw.gpu_total", MIB),
    GPU("temperature_gpu", "gpu.temp", 1),
    GPU("temperature_memory", "gpu.memory_temp", 1),
    GPU("power_draw", "gpu.power", 1),
    GPU("power_limit", "gpu.power_limit", 1),
    GPU("utilization_memory", "gpu.memory_busy", PERCENT),
    GPU("clocks_current_sm", "gpu.clock", 1),
    GPU("clocks_event_reason_hw_slowdown", "raw.gpu_hardware_slow", 1),
    GPU("clocks_event_reason_*w_thermal_slowdown", "raw.gpu_hot", 1),
    GPU("clocks_event_reason_hw_power_brake_slowdown", "raw.gpu_braked", 1),
    GPU("pcie_link_width_current", "gpu.lanes", 1),
    COUNTER("nvidia_smi_remapped_rows_uncorrectable{index=@}", "gpu.uncorrected", 1),
    TALLY("nvidia_smi_*{index=@}", "raw.gpu_series"),
    {0},
};

/* A file system that turns read-only becomes another series. */
static const struct metric_row mount_modes[] = {
    NO_IMAGES("disk_used_percent{fstype=", "}"),
    TALLY("disk_used_percent{path=@,mode=ro}", "raw.fs_read_only"),
    TALLY("disk_used_percent{path=@,mode=rw}", "raw.fs_writable"),
    {0},
};

static const struct metric_row offset_tctl[] = {
    EXCLUDED("sensors_temp_input{chip=k10temp-*,feature=tctl}"),
    {0},
};

static const struct metric_row swap[] = {
    GAUGE("swap_used", "raw.swap_used", 1),
    COUNTER("swap_in", "mem.swap_in", 1),
    COUNTER("swap_out", "mem.swap_out", 1),
    {0},
};

static const struct metric_row second_choices[] = {
    DISK("read_bytes", "raw.disk_read", 1),
    DISK("write_bytes", "raw.disk_write", 1),
    COUNTER("nstat_TcpOutSegs", "tcp.segments", 1),
    COUNTER("nstat_TcpRetransSegs", "tcp.retransmits", 1),
    {0},
};

/* The first row that matches tells the type. Prometheus's rule would make counters of the totals.
 */
static const struct metric_row others[] = {
    OTHER_SIZE("disk_total{path=*}", 1), OTHER_GAUGE("processes_total"),
    OTHER_GAUGE("swap_total"),           OTHER_GAUGE("mem_total"),
    OTHER_GAUGE("mem_*_total"),          OTHER_COUNTER("cpu_time_*{cpu=*}"),
    OTHER_COUNTER("diskio_merged_*"),    CUMULATIVE_NR_ROWS("kernel_vmstat_"),
    OTHER_GAUGE("kernel_vmstat_nr_*"),   OTHER_GAUGE("kernel_vmstat_workingset_nodes"),
    OTHER_COUNTER("kernel_vmstat_*"),    {0},
};

static const struct metric_group groups[] = {
    {"Telegraf", all_cpus, NULL},
    {"Telegraf", each_cpu, SIGNATURE("cpu_usage_idle")},
    {"Telegraf", cpu_fields, SIGNATURE("usage_idle")},
    {"Telegraf", memory, SIGNATURE("mem_available_percent", "mem_buffered", "mem_available")},
    {"Telegraf", offset_tctl, SIGNATURE("sensors_temp_input{chip=k10temp-*,feature=tdie}")},
    {"Telegraf", mount_modes, NULL},
    {"Telegraf", node, NULL},
    {"Telegraf", swap, SIGNATURE("swap_used_percent")},
    {"Telegraf", second_choices, NULL},
    {"Telegraf", others, NULL},
    {0},
};

extern const struct collector_format influx_csv_format, influx_format;
const struct collector telegraf_collector = {
    .rank = 13, .groups = groups, .formats = {&influx_csv_format, &influx_format}};
