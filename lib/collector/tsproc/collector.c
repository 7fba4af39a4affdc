/* What tsproc --all samples beyond the metrics that it names as LDMS does. */
#include "collector/collector.h"

static const struct metric_row node[] = {
    GAUGE("uptime_seconds", "raw.uptime", 1),
    COUNTER("cpu_some_us", "cpu.pressure", MICRO),
    COUNTER("memory_some_us", "mem.pressure", MICRO),
    OTHER_COUNTER("memory_full_us"),
    COUNTER("io_some_us", "io.pressure", MICRO),
    OTHER_COUNTER("io_full_us"),
    GAUGE("load_1min", "raw.load", 1),
    GAUGE("thread_count", "proc.threads", 1),
    GAUGE("threads_max", "proc.thread_limit", 1),
    GAUGE("pid_max", "proc.thread_limit", 1),
    GAUGE("open_files", "proc.files", 1),
    GAUGE("file_max", "proc.file_limit", 1),
    OTHER_GAUGE("process_count"),
    GAUGE("zombie_count", "proc.zombies", 1),
    GAUGE("slurm_jobs", "raw.jobs", 1),
    OTHER_GAUGE("tcp_connections"),
    OTHER_COUNTER("tcp_in_segments"),
    COUNTER("tcp_out_segments", "tcp.segments", 1),
    COUNTER("tcp_retransmits", "tcp.retransmits", 1),
    {0},
};

static const struct metric_row storage[] = {
    COUNTER("@:disk_reads", "raw.disk_requests", 1),
    COUNTER("@:disk_writes", "raw.disk_requests", 1),
    COUNTER("@:disk_read_sectors", "raw.disk_read", SECTOR),
    COUNTER("@:disk_write_sectors", "raw.disk_write", SECTOR),
    COUNTER("@:disk_read_ms", "raw.disk_wait", MILLI),
    COUNTER("@:disk_write_ms", "raw.disk_wait", MILLI),
    COUNTER("@:disk_busy_ms", "disk.busy", MILLI),
    COUNTER("@:disk_queue_ms", "disk.queue", MILLI),
    GAUGE("@:fs_size_bytes", "raw.fs_size", 1),
    GAUGE("@:fs_free_bytes", "raw.fs_free", 1),
    GAUGE("@:fs_available_bytes", "raw.fs_available", 1),
    GAUGE("@:fs_remote", "fs.remote", 1),
    GAUGE("@:fs_read_only", "raw.fs_read_only", 1),
    GAUGE("@:fs_hung", "fs.unanswered", 1),
    GAUGE("@:fs_inodes", "raw.inodes", 1),
    GAUGE("@:fs_free_inodes", "raw.inodes_free", 1),
    {0},
};

static const struct metric_row jobs[] = {
    GAUGE("@:job_memory_limit", "job.memory_limit", 1),
    GAUGE("@:job_memory_bytes", "raw.job_memory", 1),
    GAUGE("@:job_cache_bytes", "raw.job_cache", 1),
    COUNTER("@:job_oom_kills", "job.oom_kills", 1),
    COUNTER("@:job_memory_some_us", "job.memory_pressure", MICRO),
    COUNTER("@:job_periods", "raw.job_periods", 1),
    COUNTER("@:job_throttled_periods", "raw.job_throttled_periods", 1),
    GAUGE("@:job_tasks", "raw.job_tasks", 1),
    GAUGE("@:job_task_limit", "raw.job_task_limit", 1),
    {0},
};

static const struct metric_row links[] = {
    COUNTER("@:link_rx_bytes", "net.receive", 1),
    COUNTER("@:link_tx_bytes", "net.send", 1),
    COUNTER("@:link_rx_packets", "net.packets", 1),
    COUNTER("@:link_tx_packets", "net.packets", 1),
    COUNTER("@:link_rx_errors", "net.errors", 1),
    COUNTER("@:link_tx_errors", "net.errors", 1),
    COUNTER("@:link_rx_drops", "net.drops", 1),
    COUNTER("@:link_tx_drops", "net.drops", 1),
    GAUGE("@:link_up", "net.up", 1),
    COUNTER("@:link_downs", "net.link_downs", 1),
    GAUGE("@:ib_state", "raw.ib_state", 1),
    GAUGE("@:ib_gigabits", "net.speed", 1e9 / 8),
    COUNTER("@:ib_rx_words", "net.receive", IB_WORD),
    COUNTER("@:ib_tx_words", "net.send", IB_WORD),
    COUNTER("@:ib_rx_packets", "net.packets", 1),
    COUNTER("@:ib_tx_packets", "net.packets", 1),
    COUNTER("@:ib_rx_errors", "net.errors", 1),
    COUNTER("@:ib_symbol_errors", "net.errors", 1),
    COUNTER("@:ib_tx_discards", "net.drops", 1),
    COUNTER("@:ib_link_downs", "net.link_downs", 1),
    {0},
};

static const struct metric_row hardware[] = {
    COUNTER("@:edac_corrected", "ecc.corrected", 1),
    COUNTER("@:edac_uncorrected", "ecc.uncorrected", 1),
    GAUGE("@:edac_uncorrected", "ecc.uncorrected_count", 1),
    COUNTER("core_throttles", "cpu.throttles", 1),
    COUNTER("package_throttles", "cpu.throttles", 1),
    GAUGE("@:temp_celsius", "temp.sensor", 1),
    GAUGE("@:temp_limit_celsius", "raw.temp_limit", 1),
    GAUGE("coretemp.*:temp_celsius", "temp.cpu", 1),
    GAUGE("k10temp.*:temp_celsius", "temp.cpu", 1),
    GAUGE("jc42.*:temp_celsius", "temp.memory", 1),
    GAUGE("spd5118.*:temp_celsius", "temp.memory", 1),
    {0},
};

static const struct metric_row offset_tctl[] = {EXCLUDED("k10temp.*/Tctl:temp_celsius"), {0}};

static const struct metric_group groups[] = {
    {"tsproc", offset_tctl, SIGNATURE("k10temp.*/Tdie:temp_celsius*")},
    {"tsproc", node, NULL},
    {"tsproc", storage, NULL},
    {"tsproc", jobs, NULL},
    {"tsproc", links, NULL},
    {"tsproc", hardware, NULL},
    {0},
};

const struct collector tsproc_collector = {.rank = 3, .groups = groups};
