/* collectl -P. Checked against formatit.ph of 4.3.1. Every value is a level or a rate, and memory
 * is in KiB.
 *
 * - User% and Nice% include the guests' time.
 * - RunTot and ProcRun leave out the sampler, and ProcQue is the number of threads.
 * - SwapIn and SwapOut are in pages, but PageIn and PageOut in KiB.
 * - RxErrsTot and TxErrsTot include drops.
 * - QueLen is the queue while the disk is busy, not its mean, and is not used. */
#include "collector/collector.h"

static const struct metric_row node[] = {
    GAUGE("[CPU]User%", "raw.user_time", PERCENT),
    GAUGE("[CPU]Nice%", "raw.user_time", PERCENT),
    GAUGE("[CPU]Sys%", "raw.system_time", PERCENT),
    GAUGE("[CPU]Irq%", "raw.system_time", PERCENT),
    GAUGE("[CPU]Soft%", "raw.system_time", PERCENT),
    GAUGE("[CPU]Wait%", "raw.iowait_time", PERCENT),
    GAUGE("[CPU]Steal%", "raw.steal_time", PERCENT),
    GAUGE("[CPU]Idle%", "raw.idle_time", PERCENT),
    TALLY("[CPU:$]Idle%", "raw.cores_seen"),
    GAUGE("[CPU]Intrpt/sec", "raw.interrupts", 1),
    GAUGE("[CPU]Ctx/sec", "raw.switches", 1),
    GAUGE("[CPU]Proc/sec", "proc.forks", 1),
    GAUGE("[CPU]ProcQue", "proc.threads", 1),
    GAUGE("[CPU]L-Avg1", "raw.load", 1),
    GAUGE("[CPU]RunTot", "raw.runnable", 1),
    GAUGE("[CPU]BlkTot", "io.blocked", 1),
    GAUGE("[INODE]openFiles", "proc.files", 1),

    GAUGE("[MEM]Tot", "mem.total", KIB),
    GAUGE("[MEM]Free", "raw.mem_free", KIB),
    GAUGE("[MEM]Shared", "raw.mem_shared", KIB),
    GAUGE("[MEM]Buf", "raw.mem_buffers", KIB),
    GAUGE("[MEM]Cached", "raw.mem_cached", KIB),
    GAUGE("[MEM]Anon", "raw.mem_anon", KIB),
    GAUGE("[MEM]SUnreclaim", "raw.mem_slab", KIB),
    GAUGE("[MEM]Dirty", "raw.mem_dirty", KIB),
    GAUGE("[MEM]SwapUsed", "raw.swap_used", KIB),
    OTHER_SIZE("[MEM]Used", KIB),
    OTHER_SIZE("[MEM]Slab", KIB),
    OTHER_SIZE("[MEM]Map", KIB),
    OTHER_SIZE("[MEM]AnonH", KIB),
    OTHER_SIZE("[MEM]Commit", KIB),
    OTHER_SIZE("[MEM]Locked", KIB),
    OTHER_SIZE("[MEM]Inactive", KIB),
    OTHER_SIZE("[MEM]SwapTot", KIB),
    OTHER_SIZE("[MEM]SwapFree", KIB),
    GAUGE("[MEM]SwapIn", "raw.pages_in", 1),
    GAUGE("[MEM]SwapOut", "raw.pages_out", 1),
    GAUGE("[MEM]PageFaults", "raw.faults", 1),
    GAUGE("[MEM]PageMajFaults", "mem.major_faults", 1),
    GAUGE("[MEM]PageIn", "io.read", KIB),
    GAUGE("[MEM]PageOut", "io.write", KIB),
    GAUGE("[CLT]ReadKB", "lustre.read", KIB),
    GAUGE("[CLT]WriteKB", "lustre.write", KIB),

    GAUGE("[NET]RxKBTot", "net.receive", KIB),
    GAUGE("[NET]TxKBTot", "net.send", KIB),
    GAUGE("[NET]RxPktTot", "net.packets", 1),
    GAUGE("[NET]TxPktTot", "net.packets", 1),
    GAUGE("[NET]RxErrsTot", "net.errors", 1),
    GAUGE("[NET]TxErrsTot", "net.errors", 1),
    {0},
};

static const struct metric_row second_choices[] = {
    GAUGE("[CPU]ProcRun", "raw.runnable", 1),
    GAUGE("[DSK]ReadKBTot", "io.read", KIB),
    GAUGE("[DSK]WriteKBTot", "io.write", KIB),
    {0},
};

static const struct metric_row devices[] = {
    NO_MEMORY_DISKS("[DSK:", "]*"),
    GAUGE("[DSK:@]RKBytes", "raw.disk_read", KIB),
    GAUGE("[DSK:@]WKBytes", "raw.disk_write", KIB),
    GAUGE("[DSK:@]Wait", "disk.await", MILLI),
    GAUGE("[DSK:@]Util", "disk.busy", PERCENT),
    GAUGE("[NET:@]RxKB", "net.receive", KIB),
    GAUGE("[NET:@]TxKB", "net.send", KIB),
    GAUGE("[NET:@]RxPkt", "net.packets", 1),
    GAUGE("[NET:@]TxPkt", "net.packets", 1),
    GAUGE("[NET:@]RxErr", "net.errors", 1),
    GAUGE("[NET:@]TxErr", "net.errors", 1),
    GAUGE("[NET:@]RxDrp", "net.drops", 1),
    GAUGE("[NET:@]TxDrp", "net.drops", 1),
    {0},
};

static const struct metric_group groups[] = {
    {"collectl", node, NULL},
    {"collectl", second_choices, NULL},
    {"collectl", devices, NULL},
    {0},
};

extern const struct collector_format collectl_format;
const struct collector collectl_collector = {
    .rank = 8, .groups = groups, .formats = {&collectl_format}};
