/* LDMS's samplers, of which tsproc names meminfo, vmstat and procstat alike; dcgm.c has the GPUs'.
 * Checked against ldms/src/sampler of ovis-hpc/ldms 4, and the files that ldmsd writes.
 *
 * - user and nice include guest and guest_nice. procs_running and runnable include the sampler.
 * - procdiskstats multiplies sectors by the disk's own size of them, in a float, so its
 *   disk.byte_read and disk.byte_written are wrong. No .rate is used: some are -1 at first.
 * - InfiniBand's data is in words of four bytes.
 * - edac's rows and channels repeat their controller's errors.
 * - A list's entries are named DEVICE:MEMBER or numbered. Entry 0 of procstat2 is all CPUs. The
 *   numbers of procnetdev2 give no signal: one of them is lo, and they shift when a link goes. */
#include "collector/collector.h"

static const struct metric_row meminfo[] = {
    GAUGE("MemTotal", "mem.total", KIB),
    GAUGE("MemAvailable", "raw.mem_available", KIB),
    GAUGE("MemFree", "raw.mem_free", KIB),
    GAUGE("Buffers", "raw.mem_buffers", KIB),
    GAUGE("Cached", "raw.mem_cached", KIB),
    GAUGE("AnonPages", "raw.mem_anon", KIB),
    GAUGE("Shmem", "raw.mem_shared", KIB),
    GAUGE("SUnreclaim", "raw.mem_slab", KIB),
    GAUGE("SReclaimable", "raw.mem_reclaimable", KIB),
    GAUGE("Dirty", "raw.mem_dirty", KIB),
    GAUGE("SwapTotal", "raw.swap_total", KIB),
    GAUGE("SwapFree", "raw.swap_free", KIB),
    GAUGE("Hugepagesize", "raw.huge_page_size", KIB),
    OTHER_GAUGE("HugePages_*"),
    {0},
};

static const struct metric_row node[] = {
    PAGING_ROWS(""),
    GAUGE("cores_up", "cpu.cores", 1),
    COUNTER("hwintr_count", "raw.interrupts", 1),
    COUNTER("context_switches", "raw.switches", 1),
    GAUGE("procs_running", "raw.running", 1),
    GAUGE("procs_blocked", "io.blocked", 1),
    GAUGE("btime", "raw.boot_time", 1),
    GAUGE("load1min", "raw.load", 1),
    GAUGE("scheduling_entities", "proc.threads", 1),
    COUNTER("mc$_ce_count", "ecc.corrected", 1),
    COUNTER("mc$_ue_count", "ecc.uncorrected", 1),
    GAUGE("mc$_ue_count", "ecc.uncorrected_count", 1),
    {0},
};

#define CPU_ROWS(before, system, after)                                                            \
    COUNTER(before "user" after, "raw.user_time", TICK),                                           \
        COUNTER(before "nice" after, "raw.user_time", TICK),                                       \
        COUNTER(before system after, "raw.system_time", TICK),                                     \
        COUNTER(before "irq" after, "raw.system_time", TICK),                                      \
        COUNTER(before "softirq" after, "raw.system_time", TICK),                                  \
        COUNTER(before "idle" after, "raw.idle_time", TICK),                                       \
        COUNTER(before "iowait" after, "raw.iowait_time", TICK),                                   \
        COUNTER(before "steal" after, "raw.steal_time", TICK),                                     \
        OTHER_COUNTER(before "guest" after), OTHER_COUNTER(before "guest_nice" after)

static const struct metric_row procstat[] = {
    CPU_ROWS("", "sys", ""),
    COUNTER("processes", "proc.forks", 1),
    {0},
};

static const struct metric_row procstat2[] = {
    CPU_ROWS("cpu:", "system", ""),
    CPU_ROWS("cpu_list_", "system", "0"),
    CPU_ROWS("cpu_list.", "system", "0"),
    COUNTER("ctxt", "raw.switches", 1),
    {0},
};

static const struct metric_row each_cpu[] = {
    TALLY("cpu$:idle", "raw.cores_seen"),
    TALLY("cpu_list_idle$", "raw.cores_seen"),
    TALLY("cpu_list.idle$", "raw.cores_seen"),
    OTHER_COUNTER("cpu$:user"),
    OTHER_COUNTER("cpu$:nice"),
    OTHER_COUNTER("cpu$:system"),
    OTHER_COUNTER("cpu$:idle"),
    OTHER_COUNTER("cpu$:iowait"),
    OTHER_COUNTER("cpu$:irq"),
    OTHER_COUNTER("cpu$:softirq"),
    OTHER_COUNTER("cpu$:steal"),
    OTHER_COUNTER("cpu$:guest"),
    OTHER_COUNTER("cpu$:guest_nice"),
    OTHER_COUNTER("cpu_list_*"),
    OTHER_COUNTER("cpu_list.*"),
    {0},
};

static const struct metric_row loadavg[] = {GAUGE("runnable", "raw.running", 1), {0}};

#define DISK_ROWS(before, after)                                                                   \
    COUNTER(before "reads_comp" after, "raw.disk_requests", 1),                                    \
        COUNTER(before "writes_comp" after, "raw.disk_requests", 1),                               \
        COUNTER(before "time_read" after, "raw.disk_wait", MILLI),                                 \
        COUNTER(before "time_write" after, "raw.disk_wait", MILLI),                                \
        COUNTER(before "time_ios" after, "disk.busy", MILLI),                                      \
        COUNTER(before "weighted_time" after, "disk.queue", MILLI),                                \
        OTHER_COUNTER(before "reads_merg" after), OTHER_COUNTER(before "writes_merg" after),       \
        OTHER_GAUGE(before "ios_in_progress" after)

#define LINK_ROWS(before, after)                                                                   \
    COUNTER(before "rx_bytes" after, "net.receive", 1),                                            \
        COUNTER(before "tx_bytes" after, "net.send", 1),                                           \
        COUNTER(before "rx_packets" after, "net.packets", 1),                                      \
        COUNTER(before "tx_packets" after, "net.packets", 1),                                      \
        COUNTER(before "rx_errs" after, "net.errors", 1),                                          \
        COUNTER(before "tx_errs" after, "net.errors", 1),                                          \
        COUNTER(before "rx_drop" after, "net.drops", 1),                                           \
        COUNTER(before "tx_drop" after, "net.drops", 1), OTHER_COUNTER(before "rx_fifo" after),    \
        OTHER_COUNTER(before "tx_fifo" after), OTHER_COUNTER(before "rx_frame" after),             \
        OTHER_COUNTER(before "rx_multicast" after), OTHER_COUNTER(before "rx_compressed" after),   \
        OTHER_COUNTER(before "tx_compressed" after), OTHER_COUNTER(before "tx_colls" after),       \
        OTHER_COUNTER(before "tx_carrier" after)

static const struct metric_row devices[] = {
    DISK_ROWS("", "#@"),
    DISK_ROWS("@:", ""),
    LINK_ROWS("", "#@"),
    LINK_ROWS("@:", ""),
    INFINIBAND_ROWS("ib.", "#@"),
    INFINIBAND_ROWS("@:", ""),
    INFINIBAND_ROWS("", ""),
    PER_DEVICE(COUNTER, "read_bytes.sum", "lustre.read", 1),
    PER_DEVICE(COUNTER, "write_bytes.sum", "lustre.write", 1),
    {0},
};

static const struct metric_row one_link[] = {LINK_ROWS("", ""), {0}};

static const struct metric_row disk_traffic[] = {
    COUNTER("sect_read#@", "raw.disk_read", SECTOR),
    COUNTER("sect_written#@", "raw.disk_write", SECTOR),
    COUNTER("@:sect_read", "raw.disk_read", SECTOR),
    COUNTER("@:sect_written", "raw.disk_write", SECTOR),
    {0},
};

static const struct metric_row lustre2_client[] = {
    COUNTER("client.read_bytes#llite.*", "lustre.read", 1),
    COUNTER("client.write_bytes#llite.*", "lustre.write", 1),
    {0},
};

static const struct metric_group groups[] = {
    {"LDMS", meminfo, NULL},
    {"LDMS", node, NULL},
    {"LDMS", procstat,
     SIGNATURE("procstat", "procstat2", "cores_up", "hwintr_count", "softirq_count",
               "procs_running", "per_core_user0", "btime")},
    {"LDMS", procstat2, NULL},
    {"LDMS", each_cpu, NULL},
    {"LDMS", loadavg, SIGNATURE("load1min")},
    {"LDMS", devices, NULL},
    {"LDMS", one_link, SIGNATURE("procnetdev2", "rx_compressed")},
    {"LDMS", disk_traffic, NULL},
    {"LDMS", lustre2_client, NULL},
    {0},
};

static const struct metric_row other_gauges[] = {
    OTHER_GAUGE("*.rate"),          OTHER_GAUGE("*.rate#*"),
    OTHER_GAUGE("*cpu_enabled*"),   OTHER_GAUGE("workingset_nodes"),
    OTHER_GAUGE("load$min"),        OTHER_GAUGE("newest_pid"),
    OTHER_GAUGE("procs_*"),         OTHER_SIZE("SwapCached", KIB),
    OTHER_SIZE("Active", KIB),      OTHER_SIZE("Active(*)", KIB),
    OTHER_SIZE("Inactive", KIB),    OTHER_SIZE("Inactive(*)", KIB),
    OTHER_SIZE("Unevictable", KIB), OTHER_SIZE("Mlocked", KIB),
    OTHER_SIZE("Writeback", KIB),   OTHER_SIZE("Mapped", KIB),
    OTHER_SIZE("Slab", KIB),        OTHER_SIZE("KReclaimable", KIB),
    OTHER_SIZE("KernelStack", KIB), OTHER_SIZE("PageTables", KIB),
    OTHER_SIZE("CommitLimit", KIB), OTHER_SIZE("Committed_AS", KIB),
    OTHER_SIZE("Vmalloc*", KIB),    OTHER_SIZE("*HugePages", KIB),
    OTHER_SIZE("*PmdMapped", KIB),  OTHER_SIZE("Hugetlb", KIB),
    OTHER_SIZE("DirectMap*", KIB),  {0},
};

static const struct metric_row other_counters[] = {
    CUMULATIVE_NR_ROWS(""),
    OTHER_GAUGE("nr_*"),
    OTHER_COUNTER("pgalloc*"),
    OTHER_COUNTER("pgskip*"),
    OTHER_COUNTER("pgfree"),
    OTHER_COUNTER("pgactivate"),
    OTHER_COUNTER("pgdeactivate"),
    OTHER_COUNTER("pglazyfree*"),
    OTHER_COUNTER("pgreuse"),
    OTHER_COUNTER("pgrefill*"),
    OTHER_COUNTER("pgsteal*"),
    OTHER_COUNTER("pgscan*"),
    OTHER_COUNTER("pgdemote*"),
    OTHER_COUNTER("pgpromote*"),
    OTHER_COUNTER("pginodesteal"),
    OTHER_COUNTER("pgrotate*"),
    OTHER_COUNTER("pgmigrate*"),
    OTHER_COUNTER("pswp*"),
    OTHER_COUNTER("numa_*"),
    OTHER_COUNTER("thp_*"),
    OTHER_COUNTER("compact_*"),
    OTHER_COUNTER("workingset_*"),
    OTHER_COUNTER("allocstall*"),
    OTHER_COUNTER("zone_reclaim_*"),
    OTHER_COUNTER("slabs_scanned"),
    OTHER_COUNTER("kswapd_*"),
    OTHER_COUNTER("pageoutrun"),
    OTHER_COUNTER("drop_pagecache"),
    OTHER_COUNTER("drop_slab"),
    OTHER_COUNTER("htlb_*"),
    OTHER_COUNTER("unevictable_pgs_*"),
    OTHER_COUNTER("balloon_*"),
    OTHER_COUNTER("swap_ra*"),
    OTHER_COUNTER("swpin_zero"),
    OTHER_COUNTER("swpout_zero"),
    OTHER_COUNTER("ksm_swpin_copy"),
    OTHER_COUNTER("cow_ksm"),
    OTHER_COUNTER("zswp*"),
    OTHER_COUNTER("direct_map_level*"),
    OTHER_COUNTER("nrswp*"),
    OTHER_COUNTER("cma_alloc_*"),
    OTHER_COUNTER("per_core_*"),
    OTHER_COUNTER("softirq_count"),
    OTHER_COUNTER("netdev_list*x_*"),
    OTHER_COUNTER("mc$_*_count"),
    {0},
};

/* Newer kernels add names to these files. */
static const struct metric_row all_of_vmstat[] = {OTHER_COUNTER("pg*"), {0}};
static const struct metric_row all_of_meminfo[] = {OTHER_SIZE("*", KIB), {0}};

static const struct metric_group families[] = {
    {"LDMS", other_gauges, NULL},
    {"LDMS", other_counters, NULL},
    {"LDMS", all_of_vmstat, SIGNATURE("vmstat", "pgfault")},
    {"LDMS", all_of_meminfo, SIGNATURE("meminfo")},
    {0},
};

const struct collector ldms_collector = {.rank = 2, .groups = groups, .families = families};
