/* dstat and dool, as GROUP:NAME. Checked against the scripts of dstat 0.7.4 and of dool, and files
 * of 0.7.2. Their CSV has bytes and bytes a second, paging too.
 *
 * - Where there is no hiq and siq, the interrupts' time is in usr, not in sys.
 * - run leaves out the sampler, and minpf counts major faults too.
 * - The four parts of memory add up to its size in 0.7.2. Later they leave out reclaimable slab and
 *   count shared memory twice. Without buff, as in dool, no size is taken from them.
 * - dool --bits writes the disks' and the network's traffic in bits, and the log does not show it.
 */
#include "collector/collector.h"

static const struct metric_row memory_parts[] = {
    GAUGE("memory usage:used", "mem.total", 1),
    GAUGE("memory usage:free", "mem.total", 1),
    GAUGE("memory usage:buff", "mem.total", 1),
    GAUGE("memory usage:cach", "mem.total", 1),
    GAUGE("memory usage:free", "raw.mem_free", 1),
    GAUGE("memory usage:buff", "raw.mem_buffers", 1),
    GAUGE("memory usage:cach", "raw.mem_cached", 1),
    {0},
};

static const struct metric_row node[] = {
    GAUGE("total cpu usage:usr", "raw.user_time", PERCENT),
    GAUGE("total cpu usage:sys", "raw.system_time", PERCENT),
    GAUGE("total cpu usage:hiq", "raw.system_time", PERCENT),
    GAUGE("total cpu usage:siq", "raw.system_time", PERCENT),
    GAUGE("total cpu usage:idl", "raw.idle_time", PERCENT),
    GAUGE("total cpu usage:wai", "raw.iowait_time", PERCENT),
    GAUGE("total cpu usage:stl", "raw.steal_time", PERCENT),
    GAUGE("procs:run", "raw.runnable", 1),
    GAUGE("procs:blk", "io.blocked", 1),
    GAUGE("procs:new", "proc.forks", 1),
    GAUGE("load avg:1m", "raw.load", 1),
    GAUGE("system:int", "raw.interrupts", 1),
    GAUGE("system:csw", "raw.switches", 1),
    GAUGE("filesystem:files", "proc.files", 1),

    OTHER_SIZE("memory usage:used", 1),
    GAUGE("memory usage:free", "raw.mem_free", 1),
    GAUGE("memory usage:cach", "raw.mem_cached", 1),
    GAUGE("memory usage:avai", "raw.mem_available", 1),
    GAUGE("swap:used", "raw.swap_used", 1),
    OTHER_SIZE("swap:free", 1),
    GAUGE("paging:in", "mem.swap_in", 1),
    GAUGE("paging:out", "mem.swap_out", 1),
    GAUGE("virtual memory:minpf", "raw.faults", 1),
    GAUGE("virtual memory:majpf", "mem.major_faults", 1),

    GAUGE("dsk/total:read", "io.read", 1),
    GAUGE("dsk/total:writ", "io.write", 1),
    GAUGE("net/total:recv", "net.receive", 1),
    GAUGE("net/total:send", "net.send", 1),
    {0},
};

static const struct metric_row devices[] = {
    NO_MEMORY_DISKS("dsk/", ":*"),
    GAUGE("dsk/@:read", "raw.disk_read", 1),
    GAUGE("dsk/@:writ", "raw.disk_write", 1),
    GAUGE("net/@:recv", "net.receive", 1),
    GAUGE("net/@:send", "net.send", 1),
    {0},
};

static const struct metric_row utilisation[] = {GAUGE("@:util", "disk.busy", PERCENT), {0}};

static const struct metric_group groups[] = {
    {"dstat", memory_parts, SIGNATURE("memory usage:buff")},
    {"dstat", node, NULL},
    {"dstat", devices, NULL},
    {"dstat", utilisation, SIGNATURE("total cpu usage:idl")},
    {0},
};

extern const struct collector_format dstat_format;
const struct collector dstat_collector = {.rank = 7, .groups = groups, .formats = {&dstat_format}};
