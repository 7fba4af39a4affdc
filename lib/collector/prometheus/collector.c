/* Prometheus's node_exporter, from 0.16 on. Checked against the output of 1.5.0 and the scrape
 * that its own tests expect. Its units are bytes, seconds and degrees Celsius.
 *
 * - node_vmstat_* keep the kernel's units, and node_netstat_* have no _total and no type.
 * - mode=user and mode=nice include the guests' time.
 * - InfiniBand's data is in bytes already, and a port's traffic includes that of IP over it.
 * - The rows and channels of EDAC repeat their controller's errors.
 * - node_procs_running includes the exporter's own threads, of which there may be several.
 * - A temperature's limit counts only where labels tell whose limit it is. */
#include "collector/collector.h"

#define CPU(mode, into) COUNTER("node_cpu_seconds_total{mode=" mode "}", into, 1)
#define MEMORY(name, into) GAUGE("node_memory_" name "_bytes", into, 1)
#define DISK(name, into) COUNTER("node_disk_" name "_total{device=@}", into, 1)
#define MOUNT(name, into) GAUGE("node_filesystem_" name "{mountpoint=@}", into, 1)
#define LINK(name, into) COUNTER("node_network_" name "_total{device=@}", into, 1)

/* Where AMD's k10temp has a Tdie, its Tctl is that plus an offset for the fans. */
static const struct metric_row offset_tctl[] = {
    EXCLUDED("node_hwmon_temp_celsius{chip=pci*:00:1*_3,sensor=temp1}"),
    {0},
};

static const struct metric_row node[] = {
    GAUGE("node_boot_time_seconds", "raw.boot_time", 1),
    CPU("user", "raw.user_time"),
    CPU("nice", "raw.user_time"),
    CPU("system", "raw.system_time"),
    CPU("irq", "raw.system_time"),
    CPU("softirq", "raw.system_time"),
    CPU("iowait", "raw.iowait_time"),
    CPU("steal", "raw.steal_time"),
    CPU("idle", "raw.idle_time"),
    TALLY("node_cpu_seconds_total{cpu=*,mode=idle}", "raw.cores_seen"),
    COUNTER("node_cpu_core_throttles_total", "cpu.throttles", 1),
    COUNTER("node_cpu_package_throttles_total", "cpu.throttles", 1),
    COUNTER("node_context_switches_total", "raw.switches", 1),
    COUNTER("node_intr_total", "raw.interrupts", 1),
    GAUGE("node_procs_running", "raw.running", 1),
    GAUGE("node_procs_blocked", "io.blocked", 1),
    GAUGE("node_load1", "raw.load", 1),
    COUNTER("node_pressure_cpu_waiting_seconds_total", "cpu.pressure", 1),
    COUNTER("node_pressure_memory_waiting_seconds_total", "mem.pressure", 1),
    COUNTER("node_pressure_io_waiting_seconds_total", "io.pressure", 1),

    MEMORY("MemTotal", "mem.total"),
    MEMORY("MemAvailable", "raw.mem_available"),
    MEMORY("MemFree", "raw.mem_free"),
    MEMORY("Hugepagesize", "raw.huge_page_size"),
    MEMORY("Buffers", "raw.mem_buffers"),
    MEMORY("Cached", "raw.mem_cached"),
    MEMORY("AnonPages", "raw.mem_anon"),
    MEMORY("Shmem", "raw.mem_shared"),
    MEMORY("SUnreclaim", "raw.mem_slab"),
    MEMORY("Dirty", "raw.mem_dirty"),
    MEMORY("SwapTotal", "raw.swap_total"),
    MEMORY("SwapFree", "raw.swap_free"),
    MEMORY("SReclaimable", "raw.mem_reclaimable"),
    GAUGE("node_zfs_arc_size", "raw.mem_arc", 1),
    GAUGE("node_zfs_arc_c_min", "raw.mem_arc_least", 1),
    PAGING_ROWS("node_vmstat_"),

    COUNTER("node_forks_total", "proc.forks", 1),
    GAUGE("node_processes_threads", "proc.threads", 1),
    GAUGE("node_processes_max_threads", "proc.thread_limit", 1),
    GAUGE("node_processes_max_processes", "proc.thread_limit", 1),
    GAUGE("node_processes_state{state=Z}", "proc.zombies", 1),
    GAUGE("node_systemd_unit_state{name=@.service,state=active}", "service.running", 1),
    GAUGE("node_filefd_allocated", "proc.files", 1),
    GAUGE("node_filefd_maximum", "proc.file_limit", 1),

    NO_MEMORY_DISKS("node_disk_*{device=", "}"),
    DISK("io_time_seconds", "disk.busy"),
    DISK("io_time_weighted_seconds", "disk.queue"),
    DISK("reads_completed", "raw.disk_requests"),
    DISK("writes_completed", "raw.disk_requests"),
    DISK("read_time_seconds", "raw.disk_wait"),
    DISK("write_time_seconds", "raw.disk_wait"),

    NO_IMAGES("node_filesystem_*{fstype=", "}"),
    NO_INODE_LIMIT("node_filesystem_files*{fstype=", "}"),
    REMOTE_TYPES("node_filesystem_size_bytes{mountpoint=@,fstype=", "}"),
    MOUNT("size_bytes", "raw.fs_size"),
    MOUNT("free_bytes", "raw.fs_free"),
    MOUNT("avail_bytes", "raw.fs_available"),
    MOUNT("files", "raw.inodes"),
    MOUNT("files_free", "raw.inodes_free"),
    MOUNT("readonly", "raw.fs_read_only"),

    LINK("receive_bytes", "net.receive"),
    LINK("transmit_bytes", "net.send"),
    LINK("receive_packets", "net.packets"),
    LINK("transmit_packets", "net.packets"),
    LINK("receive_errs", "net.errors"),
    LINK("transmit_errs", "net.errors"),
    LINK("receive_drop", "net.drops"),
    LINK("transmit_drop", "net.drops"),
    LINK("carrier_down_changes", "net.link_downs"),
    GAUGE("node_network_speed_bytes{device=@}", "net.speed", 1),
    GAUGE("node_network_up{device=@}", "net.up", 1),
    COUNTER("node_netstat_Tcp_OutSegs", "tcp.segments", 1),
    COUNTER("node_netstat_Tcp_RetransSegs", "tcp.retransmits", 1),

    GAUGE("node_hwmon_temp_celsius{chip=@,sensor=@}", "temp.sensor", 1),
    GAUGE("node_hwmon_temp_celsius{chip=platform_coretemp_*}", "temp.cpu", 1),
    GAUGE("node_hwmon_temp_crit_celsius{chip=@,sensor=@}", "raw.temp_limit", 1),
    COUNTER("node_edac_correctable_errors_total", "ecc.corrected", 1),
    COUNTER("node_edac_uncorrectable_errors_total", "ecc.uncorrected", 1),
    GAUGE("node_edac_uncorrectable_errors_total", "ecc.uncorrected_count", 1),
    {0},
};

/* A mount that hangs has only this series. */
static const struct metric_row mount_errors[] = {
    MOUNT("device_error", "fs.unanswered"),
    REMOTE_TYPES("node_filesystem_device_error{mountpoint=@,fstype=", "}"),
    {0},
};

static const struct metric_row disk_traffic[] = {
    DISK("read_bytes", "raw.disk_read"),
    DISK("written_bytes", "raw.disk_write"),
    {0},
};

#define PORT_ROWS(labels)                                                                          \
    COUNTER("node_infiniband_port_data_received_bytes_total" labels, "net.receive", 1),            \
        COUNTER("node_infiniband_port_data_transmitted_bytes_total" labels, "net.send", 1),        \
        COUNTER("node_infiniband_port_packets_received_total" labels, "net.packets", 1),           \
        COUNTER("node_infiniband_port_packets_transmitted_total" labels, "net.packets", 1),        \
        COUNTER("node_infiniband_port_errors_received_total" labels, "net.errors", 1),             \
        COUNTER("node_infiniband_symbol_error_total" labels, "net.errors", 1),                     \
        COUNTER("node_infiniband_port_discards_transmitted_total" labels, "net.drops", 1),         \
        COUNTER("node_infiniband_link_downed_total" labels, "net.link_downs", 1),                  \
        COUNTER("node_infiniband_symbol_error_total" labels, "net.symbol_errors", 1),              \
        COUNTER("node_infiniband_link_error_recovery_total" labels, "net.recoveries", 1),          \
        COUNTER("node_infiniband_local_link_integrity_errors_total" labels,                        \
                "net.integrity_errors", 1),                                                        \
        GAUGE("node_infiniband_state_id" labels, "raw.ib_state", 1)

static const struct metric_row ports[] = {
    PORT_ROWS("{device=@,port=@}"),
    GAUGE("node_infiniband_rate_bytes_per_second{device=@,port=@}", "net.speed", 1),
    {0}};

/* An export may have dropped labels. */
static const struct metric_row few_labels[] = {
    PORT_ROWS("{device=@}"),
    GAUGE("node_hwmon_temp_celsius", "temp.sensor", 1),
    {0},
};

static const struct metric_row other_gauges[] = {
    OTHER_GAUGE("node_netstat_Tcp_CurrEstab"),
    OTHER_GAUGE("node_netstat_Tcp_MaxConn"),
    OTHER_GAUGE("node_netstat_Tcp_Rto*"),
    OTHER_GAUGE("node_netstat_Ip_Forwarding"),
    OTHER_GAUGE("node_netstat_Ip_DefaultTTL"),
    OTHER_GAUGE("node_vmstat_workingset_nodes"),
    OTHER_GAUGE("node_memory_HugePages_*"),
    OTHER_SIZE("node_memory_*_bytes", 1),
    OTHER_GAUGE("node_sockstat_*"),
    OTHER_GAUGE("node_load$"),
    {0},
};

/* The first row that matches tells the type. */
static const struct metric_row other_counters[] = {
    CUMULATIVE_NR_ROWS("node_vmstat_"),
    OTHER_GAUGE("node_vmstat_nr_*"),
    OTHER_COUNTER("node_vmstat_*"),
    OTHER_COUNTER("node_netstat_*"),
    OTHER_COUNTER("node_nf_conntrack_stat_*"),
    OTHER_COUNTER("node_*_total"),
    {0},
};

static const struct metric_group groups[] = {
    {"node_exporter", offset_tctl,
     SIGNATURE("node_hwmon_temp_celsius{chip=pci*:00:18_3,sensor=temp2}")},
    {"node_exporter", node, NULL},
    {"node_exporter", mount_errors, NULL},
    {"node_exporter", disk_traffic, NULL},
    {"node_exporter", ports, NULL},
    {"node_exporter", few_labels, NULL},
    {"node_exporter", other_gauges, NULL},
    {"node_exporter", other_counters, NULL},
    {0},
};

extern const struct collector_format prometheus_format, exposition_format;
const struct collector prometheus_collector = {
    .rank = 5, .groups = groups, .formats = {&prometheus_format, &exposition_format}};
