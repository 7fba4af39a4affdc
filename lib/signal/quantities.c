#include "signal/quantities.h"

#include <assert.h>
#include <pthread.h>

#include "base/names.h"

#define WORST(device) .kind = (device), .combination = COMBINE_MAX
#define LEAST(device) .kind = (device), .combination = COMBINE_MIN
#define MIB 0x1p20
#define OF_MEMORY .whole = "mem.total", .shown_unit = "B"
#define OF_CORES(unit) .whole = "cpu.cores", .shown_unit = (unit)
#define PEER_SHARE(difference, share) .peers = {PEERS_BY_LEVEL, (difference), (share)}
#define PEER_LEVEL(difference) PEER_SHARE(difference, 0)
/* A rate must also be three times its peers', or a third. */
#define PEER_RATE(difference) PEER_SHARE(difference, 2)
#define PEER_GROWTH(a_second) .peers = {PEERS_BY_GROWTH, (a_second), 1}
/* It tells what a node is or has been through, such as its size and its cache. */
#define NOT_COMPARED .peers = {PEERS_NOT_COMPARED, 0, 0}
#define IF_TOTAL(sum)                                                                              \
    "(" sum " if " sum " >= raw.mem_total_least and " sum " <= raw.mem_total_most)"

/* A name that starts with "raw." is what collectors report, in SI units. Counters are rates here.
 */
// clang-format off
const struct quantity quantities[] = {
    /* These four come from the converter itself. */
    {.name = "raw.restarts", .unit = "1/s"},
    {.name = "raw.has_job", .unit = "flag"},
    {.name = "raw.cores_seen", .unit = "cores"},
    {.name = "raw.gpu_series", .unit = "metrics", .kind = OF_GPU},

    {.name = "raw.jobs", .unit = "jobs"},
    {.name = "raw.boot_time", .unit = "s", WORST(OF_NODE)},
    {.name = "raw.uptime", .unit = "s", WORST(OF_NODE)},
    {.name = "raw.restart_mark", .unit = "flag", WORST(OF_NODE)},
    {.name = "raw.user_time", .unit = "s/s"},
    {.name = "raw.system_time", .unit = "s/s"},
    {.name = "raw.iowait_time", .unit = "s/s"},
    {.name = "raw.steal_time", .unit = "s/s"},
    {.name = "raw.idle_time", .unit = "s/s"},
    {.name = "raw.cpu_time", .unit = "s/s", .formula = "raw.user_time + raw.idle_time + (raw.system_time else 0)"
                                       " + (raw.iowait_time else 0) + (raw.steal_time else 0)"},
    {.name = "raw.idle_share", .unit = "share"},
    {.name = "raw.running", .unit = "tasks"}, /* the sampler included */
    {.name = "raw.runnable", .unit = "tasks"},
    {.name = "raw.load", .unit = "tasks"},
    {.name = "raw.switches", .unit = "1/s"},
    {.name = "raw.interrupts", .unit = "1/s"},
    {.name = "raw.faults", .unit = "1/s"},
    {.name = "raw.mem_in_use", .unit = "B"}, /* sysstat gives no total, so this and its share stand for it */
    {.name = "raw.mem_in_use_share", .unit = "share"},
    {.name = "raw.mem_all_slab", .unit = "B"},
    {.name = "raw.mem_available", .unit = "B"}, /* an old log of sysstat has 0 for "not recorded" */
    {.name = "raw.mem_free", .unit = "B"},
    {.name = "raw.mem_buffers", .unit = "B"},
    {.name = "raw.mem_cached", .unit = "B"},
    {.name = "raw.mem_reclaimable", .unit = "B"}, /* slab, such as dentries */
    {.name = "raw.mem_arc", .unit = "B"},         /* the cache of ZFS, which the kernel does not count as available */
    {.name = "raw.mem_arc_least", .unit = "B"},
    {.name = "raw.mem_arc_spare", .unit = "B", .formula = "raw.mem_arc - (raw.mem_arc_least else 0)"},
    {.name = "raw.mem_anon", .unit = "B"},
    {.name = "raw.mem_shared", .unit = "B"},
    {.name = "raw.mem_slab", .unit = "B"},
    {.name = "raw.huge_page_size", .unit = "B"},
    {.name = "raw.pages_free", .unit = "pages"},
    /* Huge pages of 512 MiB are those of ARM with pages of 64 KiB. */
    {.name = "raw.page_size", .unit = "B",
     .formula = "(65536 if raw.mem_free > 32768 * raw.pages_free and raw.pages_free > 0) else "
                "(65536 if raw.huge_page_size > 500M and raw.huge_page_size < 600M) else 4096"},
    {.name = "raw.pages_in", .unit = "pages/s"},
    {.name = "raw.pages_out", .unit = "pages/s"},
    {.name = "raw.pages_dirty", .unit = "pages"},
    {.name = "raw.mem_dirty", .unit = "B", .formula = "raw.pages_dirty * raw.page_size"},
    /* The share is rounded to 0.01%. What is in use differs between sysstat's versions, so each of
     * these is the exact total for some, and the one that gives the share is taken. */
    {.name = "raw.mem_total_least", .unit = "B", .formula = "raw.mem_in_use / (raw.mem_in_use_share + 0.0051%)"},
    {.name = "raw.mem_total_most", .unit = "B", .formula = "raw.mem_in_use / (raw.mem_in_use_share - 0.0051%)"},
    {.name = "raw.mem_with_free", .unit = "B", .formula = "raw.mem_in_use + raw.mem_free"},
    {.name = "raw.mem_with_caches", .unit = "B",
     .formula = "raw.mem_with_free + raw.mem_buffers + raw.mem_cached + raw.mem_all_slab"},
    {.name = "raw.mem_with_available", .unit = "B", .formula = "raw.mem_in_use + raw.mem_available"},
    {.name = "raw.swap_used", .unit = "B"},
    {.name = "raw.swap_total", .unit = "B"},
    {.name = "raw.swap_free", .unit = "B"},
    {.name = "raw.disk_read", .unit = "B/s", .kind = OF_DISK, .is_traffic = true},
    {.name = "raw.disk_write", .unit = "B/s", .kind = OF_DISK, .is_traffic = true},
    {.name = "raw.disk_requests", .unit = "1/s", .kind = OF_DISK},
    {.name = "raw.disk_wait", .unit = "s/s", .kind = OF_DISK},
    {.name = "raw.fs_used", .unit = "B", WORST(OF_MOUNT)},
    {.name = "raw.fs_free", .unit = "B", WORST(OF_MOUNT)},
    {.name = "raw.fs_size", .unit = "B", .formula = "raw.fs_used + raw.fs_free", WORST(OF_MOUNT)},
    {.name = "raw.fs_unavailable", .unit = "share", WORST(OF_MOUNT)}, /* in use, or reserved for root */
    {.name = "raw.fs_available", .unit = "B", .formula = "raw.fs_size * (1 - raw.fs_unavailable)", WORST(OF_MOUNT)},
    {.name = "raw.fs_writable", .unit = "flag", WORST(OF_MOUNT)},
    {.name = "raw.fs_read_only", .unit = "flag", .formula = "not raw.fs_writable", WORST(OF_MOUNT)},
    {.name = "raw.inodes_used", .unit = "inodes", WORST(OF_MOUNT)},
    {.name = "raw.inodes_free", .unit = "inodes", WORST(OF_MOUNT)},
    {.name = "raw.inodes", .unit = "inodes", .formula = "raw.inodes_used + raw.inodes_free", WORST(OF_MOUNT)},
    {.name = "raw.ib_state", .unit = "code", WORST(OF_LINK)},
    {.name = "raw.temp_limit", .unit = "°C", LEAST(OF_SENSOR)},
    {.name = "raw.gpu_used", .unit = "B", .kind = OF_GPU},
    {.name = "raw.gpu_free", .unit = "B", .kind = OF_GPU},
    {.name = "raw.gpu_total", .unit = "B", .kind = OF_GPU},
    /* Why a GPU is below its clock, as NVML's bits: 8 is the hardware, which heat also sets; 32 and
     * 64 are heat; and 128 is the power brake. The flags say the same. */
    {.name = "raw.gpu_reasons", .unit = "code", WORST(OF_GPU)},
    {.name = "raw.gpu_hardware_slow", .unit = "flag", .formula = "raw.gpu_reasons & 8 > 0", WORST(OF_GPU)},
    {.name = "raw.gpu_hot", .unit = "flag", .formula = "raw.gpu_reasons & 96 > 0", WORST(OF_GPU)},
    {.name = "raw.gpu_braked", .unit = "flag", .formula = "raw.gpu_reasons & 128 > 0", WORST(OF_GPU)},

    {.name = "cpu.cores", .unit = "cores", .meaning = "CPUs that are online, hardware threads included",
     .formula = "raw.cores_seen",
     .title = "CPUs", .family = FAMILY_SIZE,
     .least_change = 0.5, NOT_COMPARED},
    {.name = "cpu.user", .unit = "share", .meaning = "CPU time in user code, niced or not",
     .formula = "raw.user_time / raw.cpu_time",
     .title = "CPU in user code", .family = FAMILY_NONE,
     .least_change = 0.05, PEER_LEVEL(0.1)},
    {.name = "cpu.system", .unit = "share", .meaning = "CPU time in the kernel, interrupts included",
     .formula = "raw.system_time / raw.cpu_time",
     .title = "CPU in the kernel", .family = FAMILY_KERNEL, .rank = 1,
     .least_change = 0.05, PEER_LEVEL(0.05)},
    {.name = "cpu.iowait", .unit = "share", .meaning = "idle CPU time while a task waits for I/O",
     .formula = "raw.iowait_time / raw.cpu_time",
     .title = "CPU idle for I/O", .family = FAMILY_WAITING, .rank = 2,
     .least_change = 0.05, PEER_LEVEL(0.05)},
    {.name = "cpu.steal", .unit = "share", .meaning = "CPU time that the hypervisor gave to other guests",
     .formula = "raw.steal_time / raw.cpu_time",
     .title = "CPU stolen", .family = FAMILY_CPU, .rank = 4,
     .least_change = 0.03, PEER_LEVEL(0.05)},
    {.name = "cpu.busy", .unit = "share", .meaning = "CPU time that is neither idle nor waiting for I/O",
     .formula = "1 - (raw.idle_share else raw.idle_time / raw.cpu_time) - (cpu.iowait else 0)",
     .title = "CPU busy", .family = FAMILY_CPU, .rank = 1,
     .least_change = 0.05, PEER_LEVEL(0.1)},
    {.name = "cpu.runnable", .unit = "tasks/core", .meaning = "tasks that run or wait for a CPU, the sampler aside",
     .formula = "(raw.runnable else (raw.running - (raw.running >= 1))) / cpu.cores",
     .title = "run queue", .family = FAMILY_CPU, .rank = 2,
     .least_change = 0.04, OF_CORES("tasks"), PEER_SHARE(0.15, 0.1)},
    {.name = "cpu.oversubscribed", .unit = "flag", .meaning = "whether there are more such tasks than cores",
     .formula = "cpu.runnable > 1",
     .title = "more tasks than cores", .family = FAMILY_NONE,
     .least_change = 0.25, PEER_LEVEL(0.4)},
    {.name = "cpu.load", .unit = "tasks/core", .meaning = "the load average of one minute",
     .formula = "raw.load / cpu.cores",
     .title = "load average", .family = FAMILY_CPU, .rank = 5,
     .least_change = 0.1, OF_CORES("tasks"), NOT_COMPARED},
    {.name = "cpu.pressure", .unit = "share", .meaning = "time in which some task waited for a CPU",
     .title = "waiting for a CPU", .family = FAMILY_CPU, .rank = 3,
     .least_change = 0.05, PEER_LEVEL(0.1)},
    {.name = "cpu.switches", .unit = "1/s/core", .meaning = "context switches",
     .formula = "raw.switches / cpu.cores",
     .title = "context switches", .family = FAMILY_KERNEL, .rank = 2,
     .least_change = 1000, OF_CORES("1/s"), PEER_RATE(500)},
    {.name = "cpu.interrupts", .unit = "1/s/core", .meaning = "hardware interrupts",
     .formula = "raw.interrupts / cpu.cores",
     .title = "interrupts", .family = FAMILY_KERNEL, .rank = 3,
     .least_change = 1000, OF_CORES("1/s"), PEER_RATE(500)},
    {.name = "cpu.throttles", .unit = "1/s", .meaning = "times that a CPU was slowed down for its heat",
     .title = "CPU throttling", .family = FAMILY_NONE,
     .least_change = 1, PEER_RATE(1)},

    {.name = "mem.total", .unit = "B", .meaning = "the size of memory",
     .formula = IF_TOTAL("raw.mem_with_caches") " else " IF_TOTAL("raw.mem_with_available") " else "
                IF_TOTAL("raw.mem_with_free") " else raw.mem_in_use / (raw.mem_in_use_share if raw.mem_in_use_share > 0)",
     .title = "memory", .family = FAMILY_SIZE,
     .least_change = 256 * MIB, NOT_COMPARED},
    {.name = "mem.available", .unit = "share", .meaning = "memory that a new task could get without swapping",
     .formula = "(((raw.mem_available if raw.mem_available > 0) else raw.mem_free + raw.mem_cached + (raw.mem_buffers else 0)"
                " + (raw.mem_reclaimable else 0) - (raw.mem_shared else 0))"
                " + ((raw.mem_arc_spare if raw.mem_arc_spare > 0) else 0)) / mem.total",
     .title = "memory available", .family = FAMILY_MEMORY, .rank = 4,
     .least_change = 0.01, OF_MEMORY, .is_worse_low = true, NOT_COMPARED},
    {.name = "mem.anon", .unit = "share", .meaning = "anonymous memory: the heaps and stacks of processes",
     .formula = "raw.mem_anon / mem.total",
     .title = "memory of processes", .family = FAMILY_MEMORY, .rank = 1,
     .least_change = 0.01, OF_MEMORY, PEER_GROWTH(1 / 14400.0)},
    {.name = "mem.shared", .unit = "share", .meaning = "shared memory and tmpfs",
     .formula = "raw.mem_shared / mem.total",
     .title = "shared memory", .family = FAMILY_MEMORY, .rank = 2,
     .least_change = 0.01, OF_MEMORY, PEER_GROWTH(1 / 14400.0)},
    {.name = "mem.slab", .unit = "share", .meaning = "kernel memory that cannot be reclaimed",
     .formula = "raw.mem_slab / mem.total",
     .title = "kernel memory", .family = FAMILY_MEMORY, .rank = 3,
     .least_change = 0.01, OF_MEMORY, PEER_GROWTH(1 / 14400.0)},
    {.name = "mem.cache", .unit = "share", .meaning = "the page cache",
     .formula = "raw.mem_cached / mem.total",
     .title = "page cache", .family = FAMILY_NONE,
     .least_change = 0.01, OF_MEMORY, NOT_COMPARED},
    {.name = "mem.dirty", .unit = "share", .meaning = "cached data that is not written yet",
     .formula = "raw.mem_dirty / mem.total",
     .title = "unwritten data", .family = FAMILY_NONE,
     .least_change = 0.01, OF_MEMORY, NOT_COMPARED},
    {.name = "mem.swap", .unit = "share", .meaning = "swap in use, as a share of memory",
     .formula = "(raw.swap_used else raw.swap_total - raw.swap_free) / mem.total",
     .title = "swap in use", .family = FAMILY_PAGING, .rank = 4,
     .least_change = 0.01, OF_MEMORY, NOT_COMPARED},
    {.name = "mem.faults", .unit = "1/s/core", .meaning = "page faults of any kind",
     .formula = "raw.faults / cpu.cores",
     .title = "page faults", .family = FAMILY_NONE,
     .least_change = 1000, PEER_RATE(2000)},
    {.name = "mem.major_faults", .unit = "1/s", .meaning = "page faults that had to read from storage",
     .title = "major page faults", .family = FAMILY_PAGING, .rank = 5,
     .least_change = 100, PEER_RATE(50)},
    {.name = "mem.swap_in", .unit = "B/s", .meaning = "memory read back from swap",
     .formula = "raw.pages_in * raw.page_size",
     .title = "swapping in", .family = FAMILY_PAGING, .rank = 3,
     .least_change = MIB, PEER_RATE(MIB)},
    {.name = "mem.swap_out", .unit = "B/s", .meaning = "memory written to swap",
     .formula = "raw.pages_out * raw.page_size",
     .title = "swapping out", .family = FAMILY_PAGING, .rank = 2,
     .least_change = MIB, PEER_RATE(MIB)},
    {.name = "mem.refaults", .unit = "pages/s", .meaning = "pages read again soon after their eviction",
     .title = "pages read again", .family = FAMILY_NONE,
     .least_change = 1000, PEER_RATE(1000)},
    {.name = "mem.reclaim", .unit = "pages/s", .meaning = "pages that tasks had to scan to get memory",
     .title = "pages scanned", .family = FAMILY_NONE,
     .least_change = 1000, PEER_RATE(1000)},
    {.name = "mem.pressure", .unit = "share", .meaning = "time in which some task waited for memory",
     .title = "waiting for memory", .family = FAMILY_PAGING, .rank = 1,
     .least_change = 0.03, PEER_LEVEL(0.05)},
    {.name = "mem.oom_kills", .unit = "1/s", .meaning = "processes killed for lack of memory",
     .title = "OOM kills", .family = FAMILY_NONE,
     .least_change = 0.001, NOT_COMPARED},

    {.name = "io.read", .unit = "B/s", .meaning = "data read from local storage",
     .formula = "total(raw.disk_read)",
     .title = "disk reads", .family = FAMILY_DISK, .rank = 2,
     .least_change = 5 * MIB, PEER_RATE(10 * MIB)},
    {.name = "io.write", .unit = "B/s", .meaning = "data written to local storage",
     .formula = "total(raw.disk_write)",
     .title = "disk writes", .family = FAMILY_DISK, .rank = 1,
     .least_change = 5 * MIB, PEER_RATE(10 * MIB)},
    {.name = "io.blocked", .unit = "tasks", .meaning = "tasks that wait for I/O",
     .title = "blocked on I/O", .family = FAMILY_WAITING, .rank = 3,
     .least_change = 1.5, PEER_RATE(1)},
    {.name = "io.pressure", .unit = "share", .meaning = "time in which some task waited for I/O",
     .title = "waiting for I/O", .family = FAMILY_WAITING, .rank = 1,
     .least_change = 0.05, PEER_LEVEL(0.1)},
    {.name = "disk.busy", .unit = "share", .meaning = "time in which a disk had a request", WORST(OF_DISK),
     .title = "disk busy", .family = FAMILY_DISK, .rank = 3,
     .least_change = 0.1, PEER_LEVEL(0.3)},
    {.name = "disk.queue", .unit = "requests", .meaning = "the mean length of a disk's queue", WORST(OF_DISK),
     .title = "disk queue", .family = FAMILY_NONE,
     .least_change = 2, PEER_RATE(2)},
    {.name = "disk.await", .unit = "s", .meaning = "the mean time that a request took, queueing included",
     .formula = "raw.disk_wait / raw.disk_requests else (0 if raw.disk_requests == 0)", WORST(OF_DISK),
     .title = "disk latency", .family = FAMILY_DISK, .rank = 4,
     .least_change = 0.01, PEER_RATE(0.005)},
    {.name = "lustre.read", .unit = "B/s", .meaning = "data read from Lustre",
     .title = "Lustre reads", .family = FAMILY_LUSTRE, .rank = 2,
     .least_change = 5 * MIB, PEER_RATE(10 * MIB)},
    {.name = "lustre.write", .unit = "B/s", .meaning = "data written to Lustre",
     .title = "Lustre writes", .family = FAMILY_LUSTRE, .rank = 1,
     .least_change = 5 * MIB, PEER_RATE(10 * MIB)},

    {.name = "fs.used", .unit = "share", .meaning = "a file system's space that users can no longer take",
     .formula = "(raw.fs_used / (raw.fs_used + (raw.fs_available else raw.fs_free)) else "
                "(raw.fs_size - raw.fs_free) / (raw.fs_size - raw.fs_free + raw.fs_available) else "
                "1 - (raw.fs_available else raw.fs_free) / raw.fs_size) if not (raw.fs_read_only else 0)",
     WORST(OF_MOUNT),
     .title = "fullest file system", .family = FAMILY_SPACE, .rank = 1,
     .least_change = 0.02, PEER_GROWTH(1 / 14400.0)},
    {.name = "fs.inodes", .unit = "share", .meaning = "a file system's inodes that are in use",
     .formula = "(1 - raw.inodes_free / raw.inodes) if not (raw.fs_read_only else 0)", WORST(OF_MOUNT),
     .title = "inodes in use", .family = FAMILY_SPACE, .rank = 2,
     .least_change = 0.02, NOT_COMPARED},

    {.name = "fs.read_only", .unit = "flag", .meaning = "whether a file system takes no writes",
     .formula = "raw.fs_read_only", WORST(OF_MOUNT), .is_code = true,
     .title = "read-only", .family = FAMILY_NONE,
     .least_change = 0.25, NOT_COMPARED},
    {.name = "fs.unanswered", .unit = "flag", .meaning = "whether a file system hangs, or fails to tell its size", WORST(OF_MOUNT),
     .title = "not answering", .family = FAMILY_NONE,
     .least_change = 0.25, NOT_COMPARED},
    {.name = "fs.remote", .unit = "flag", .meaning = "whether a file system is known to be on a file server", WORST(OF_MOUNT),
     .title = "on a file server", .family = FAMILY_NONE,
     .least_change = 0.25, NOT_COMPARED},
    {.name = "fs.untyped", .unit = "flag", .meaning = "whether the collector cannot tell a file system from an image", WORST(OF_MOUNT),
     .title = "of unknown type", .family = FAMILY_NONE,
     .least_change = 0.25, NOT_COMPARED},

    {.name = "proc.forks", .unit = "1/s", .meaning = "new processes and threads",
     .title = "new processes", .family = FAMILY_PROCESSES, .rank = 1,
     .least_change = 100, PEER_RATE(100)},
    {.name = "proc.threads", .unit = "tasks", .meaning = "processes and threads, zombies included",
     .title = "processes and threads", .family = FAMILY_PROCESSES, .rank = 3,
     .least_change = 100, PEER_GROWTH(2)},
    {.name = "proc.thread_limit", .unit = "tasks", .meaning = "the most that the kernel allows", LEAST(OF_NODE),
     .title = "limit of tasks", .family = FAMILY_NONE,
     .least_change = 1, NOT_COMPARED},
    {.name = "proc.zombies", .unit = "tasks", .meaning = "processes that have ended and wait for their parent",
     .title = "zombies", .family = FAMILY_PROCESSES, .rank = 2,
     .least_change = 10, PEER_GROWTH(1)},
    {.name = "proc.files", .unit = "files", .meaning = "open files, sockets and pipes",
     .title = "open files", .family = FAMILY_FILES, .rank = 1,
     .least_change = 500, PEER_GROWTH(10)},
    {.name = "proc.file_limit", .unit = "files", .meaning = "the most that the kernel allows", LEAST(OF_NODE),
     .title = "limit of open files", .family = FAMILY_NONE,
     .least_change = 1, NOT_COMPARED},

    {.name = "net.receive", .unit = "B/s", .meaning = "data received, by Ethernet or InfiniBand", .kind = OF_LINK, .is_traffic = true,
     .title = "network in", .family = FAMILY_NETWORK, .rank = 1,
     .least_change = 5 * MIB, PEER_RATE(10 * MIB)},
    {.name = "net.send", .unit = "B/s", .meaning = "data sent", .kind = OF_LINK, .is_traffic = true,
     .title = "network out", .family = FAMILY_NETWORK, .rank = 2,
     .least_change = 5 * MIB, PEER_RATE(10 * MIB)},
    {.name = "net.packets", .unit = "1/s", .meaning = "packets received and sent", .kind = OF_LINK, .is_traffic = true,
     .title = "packets", .family = FAMILY_NONE,
     .least_change = 1000, NOT_COMPARED},
    {.name = "net.errors", .unit = "1/s", .meaning = "packets and symbols with errors", .kind = OF_LINK,
     .title = "network errors", .family = FAMILY_LOSS, .rank = 2,
     .least_change = 2, PEER_RATE(2)},
    {.name = "net.drops", .unit = "1/s", .meaning = "packets dropped", .kind = OF_LINK,
     .title = "packets dropped", .family = FAMILY_LOSS, .rank = 3,
     .least_change = 20, PEER_RATE(50)},
    {.name = "net.up", .unit = "flag", .meaning = "whether a link is up",
     .formula = "raw.ib_state == 4", .kind = OF_LINK, .combination = COMBINE_MAX, .is_code = true,
     .title = "link up", .family = FAMILY_NONE,
     .least_change = 0.25, .is_worse_low = true, NOT_COMPARED},
    {.name = "net.speed", .unit = "B/s", .meaning = "the rate that a link has agreed on", LEAST(OF_LINK),
     .title = "link speed", .family = FAMILY_NONE,
     .least_change = MIB, .is_worse_low = true, NOT_COMPARED},
    {.name = "net.link_downs", .unit = "1/s", .meaning = "times that a link went down", .kind = OF_LINK,
     .title = "links going down", .family = FAMILY_NONE,
     .least_change = 0.001, NOT_COMPARED},
    {.name = "tcp.segments", .unit = "1/s", .meaning = "TCP segments sent",
     .title = "TCP segments", .family = FAMILY_NONE,
     .least_change = 1000, NOT_COMPARED},
    {.name = "tcp.retransmits", .unit = "1/s", .meaning = "TCP segments sent again",
     .title = "TCP retransmits", .family = FAMILY_LOSS, .rank = 1,
     .least_change = 2, PEER_RATE(5)},

    {.name = "temp.cpu", .unit = "°C", .meaning = "the hottest CPU", WORST(OF_NODE),
     .title = "CPU temperature", .family = FAMILY_HEAT, .rank = 4,
     .least_change = 8, PEER_LEVEL(12)},
    {.name = "temp.memory", .unit = "°C", .meaning = "the hottest memory module", WORST(OF_NODE),
     .title = "memory temperature", .family = FAMILY_HEAT, .rank = 5,
     .least_change = 8, PEER_LEVEL(12)},
    {.name = "temp.inlet", .unit = "°C", .meaning = "the air that enters the node", WORST(OF_NODE),
     .title = "inlet temperature", .family = FAMILY_HEAT, .rank = 1,
     .least_change = 4, PEER_LEVEL(8)},
    {.name = "temp.sensor", .unit = "°C", .meaning = "a sensor of any kind", WORST(OF_SENSOR),
     .title = "hottest sensor", .family = FAMILY_HEAT, .rank = 6,
     .least_change = 8, PEER_LEVEL(12)},
    {.name = "temp.margin", .unit = "°C", .meaning = "how far a sensor is below its critical limit",
     .formula = "(raw.temp_limit if raw.temp_limit >= 40) - temp.sensor", LEAST(OF_SENSOR),
     .title = "margin of temperature", .family = FAMILY_NONE,
     .least_change = 8, .is_worse_low = true, NOT_COMPARED},
    {.name = "power.draw", .unit = "W", .meaning = "the power that the node takes",
     .title = "power draw", .family = FAMILY_POWER, .rank = 3,
     .least_change = 50, .least_share = 0.25, PEER_SHARE(20, 0.25)},
    {.name = "power.supply", .unit = "V", .meaning = "the input voltage of a power supply", LEAST(OF_SUPPLY),
     .title = "power supply input", .family = FAMILY_POWER, .rank = 1,
     .least_change = 20, .is_worse_low = true, NOT_COMPARED},
    {.name = "power.output", .unit = "V", .meaning = "the output voltage of a power supply", LEAST(OF_SUPPLY),
     .title = "power supply output", .family = FAMILY_POWER, .rank = 2,
     .least_change = 1, .is_worse_low = true, NOT_COMPARED},
    {.name = "ecc.corrected", .unit = "1/s", .meaning = "memory errors that were corrected",
     .title = "corrected memory errors", .family = FAMILY_ERRORS, .rank = 1,
     .least_change = 0.01, PEER_RATE(0.1)},
    {.name = "ecc.uncorrected", .unit = "1/s", .meaning = "memory errors that could not be corrected",
     .title = "uncorrected memory errors", .family = FAMILY_NONE,
     .least_change = 0.001, NOT_COMPARED},
    {.name = "ecc.uncorrected_count", .unit = "errors", .meaning = "those since the node booted",
     .title = "uncorrected memory errors since boot", .family = FAMILY_NONE,
     .least_change = 0.5, NOT_COMPARED},

    {.name = "gpu.series", .unit = "metrics", .meaning = "how many of a GPU's metrics have a value",
     .formula = "raw.gpu_series", LEAST(OF_GPU),
     .title = "a GPU's metrics", .family = FAMILY_NONE,
     .least_change = 0.5, .is_worse_low = true, NOT_COMPARED},
    {.name = "gpu.count", .unit = "GPUs", .meaning = "GPUs that report", .formula = "total(gpu.series > 0)",
     .title = "GPUs that report", .family = FAMILY_GPU, .rank = 1,
     .least_change = 0.5, .shown_unit = "", .is_worse_low = true, PEER_LEVEL(0.5)},
    {.name = "gpu.busy", .unit = "share", .meaning = "time in which a GPU ran a kernel", WORST(OF_GPU),
     .title = "GPU busy", .family = FAMILY_GPU, .rank = 2,
     .least_change = 0.1, PEER_LEVEL(0.15)},
    {.name = "gpu.memory", .unit = "share", .meaning = "a GPU's memory that is in use",
     .formula = "raw.gpu_used / (raw.gpu_total else raw.gpu_used + raw.gpu_free)", WORST(OF_GPU),
     .title = "GPU memory in use", .family = FAMILY_GPU, .rank = 3,
     .least_change = 0.1, PEER_GROWTH(1 / 14400.0)},
    {.name = "gpu.temp", .unit = "°C", .meaning = "a GPU's core", WORST(OF_GPU),
     .title = "GPU temperature", .family = FAMILY_HEAT, .rank = 2,
     .least_change = 8, PEER_LEVEL(12)},
    {.name = "gpu.memory_temp", .unit = "°C", .meaning = "a GPU's memory", WORST(OF_GPU),
     .title = "GPU memory temperature", .family = FAMILY_HEAT, .rank = 3,
     .least_change = 8, PEER_LEVEL(12)},
    {.name = "gpu.throttled", .unit = "share", .meaning = "time in which a GPU was slowed down for its heat",
     .formula = "raw.gpu_hot", WORST(OF_GPU),
     .title = "GPU throttling", .family = FAMILY_NONE,
     .least_change = 0.1, PEER_LEVEL(0.1)},
    {.name = "gpu.braked", .unit = "share", .meaning = "time in which a power brake or a fault held it below its clock",
     .formula = "raw.gpu_braked or raw.gpu_hardware_slow and not (raw.gpu_hot else 0)", WORST(OF_GPU),
     .title = "GPU braked", .family = FAMILY_NONE,
     .least_change = 0.1, PEER_LEVEL(0.1)},
    {.name = "gpu.clock", .unit = "MHz", .meaning = "the clock of a GPU's cores", LEAST(OF_GPU),
     .title = "GPU clock", .family = FAMILY_NONE,
     .least_change = 100, .is_worse_low = true, NOT_COMPARED},
    {.name = "gpu.memory_busy", .unit = "share", .meaning = "time in which a GPU's memory was read or written", WORST(OF_GPU),
     .title = "GPU memory traffic", .family = FAMILY_NONE,
     .least_change = 0.1, NOT_COMPARED},
    {.name = "gpu.lanes", .unit = "lanes", .meaning = "the width of a GPU's PCIe link", LEAST(OF_GPU),
     .title = "PCIe width", .family = FAMILY_NONE,
     .least_change = 0.5, .is_worse_low = true, NOT_COMPARED},
    {.name = "gpu.replays", .unit = "1/s", .meaning = "packets that a GPU's PCIe link had to send again", .kind = OF_GPU,
     .title = "PCIe replays", .family = FAMILY_NONE,
     .least_change = 0.01, NOT_COMPARED},
    {.name = "gpu.power_limit", .unit = "W", .meaning = "the most power that a GPU may take", .kind = OF_GPU,
     .title = "GPU power limit", .family = FAMILY_NONE,
     .least_change = 10, NOT_COMPARED},
    {.name = "gpu.power", .unit = "W", .meaning = "the power that a GPU takes", .kind = OF_GPU,
     .title = "GPU power", .family = FAMILY_GPU, .rank = 4,
     .least_change = 30, .least_share = 0.25, PEER_SHARE(20, 0.25)},
    {.name = "gpu.corrected", .unit = "1/s", .meaning = "a GPU's memory errors that were corrected", .kind = OF_GPU,
     .title = "corrected GPU errors", .family = FAMILY_ERRORS, .rank = 2,
     .least_change = 0.01, PEER_RATE(0.1)},
    {.name = "gpu.uncorrected", .unit = "1/s", .meaning = "those that were not, and rows remapped for them", .kind = OF_GPU,
     .title = "uncorrected GPU errors", .family = FAMILY_NONE,
     .least_change = 0.001, NOT_COMPARED},
    {.name = "gpu.uncorrected_count", .unit = "errors", .meaning = "a GPU's uncorrected errors since it was reset", .kind = OF_GPU,
     .title = "uncorrected GPU errors since reset", .family = FAMILY_NONE,
     .least_change = 0.5, NOT_COMPARED},
    {.name = "gpu.xid", .unit = "code", .meaning = "a GPU's latest Xid error", WORST(OF_GPU), .is_code = true,
     .title = "Xid", .family = FAMILY_NONE,
     .least_change = 0.5, NOT_COMPARED},

    {.name = "node.restarts", .unit = "1/s", .meaning = "reboots",
     .formula = "raw.restarts", .other_source = "the boot time, the uptime, sysstat's mark, or most counters falling",
     .title = "reboots", .family = FAMILY_NONE,
     .least_change = 0.001, NOT_COMPARED},
    {.name = "node.jobs", .unit = "jobs", .meaning = "batch jobs that hold the node", .formula = "(raw.jobs if raw.jobs > 0) else raw.has_job else raw.jobs", .other_source = "the key job",
     .title = "jobs", .family = FAMILY_NONE,
     .least_change = 0.5, NOT_COMPARED},
};
// clang-format on

const size_t quantity_count = COUNT_OF(quantities);

static struct names quantity_names;

const char *quantity_lack(const struct quantity *quantity)
{
    if (strncmp(quantity->name, "raw.", strlen("raw.")) == 0)
        return !quantity->unit ? "unit" : NULL;
    return !quantity->unit                                     ? "unit"
           : !quantity->meaning                                ? "meaning"
           : !quantity->title                                  ? "title"
           : !quantity->family                                 ? "family"
           : signal_may_be_reason(quantity) && !quantity->rank ? "rank"
           : !(quantity->least_change > 0)                     ? "least_change"
           : quantity->whole && !quantity->shown_unit          ? "shown_unit"
           : !quantity->peers.comparison                       ? "peers"
                                                               : NULL;
}

static void index_names(void)
{
    for (size_t i = 0; i < quantity_count; i++) {
        assert(!quantity_lack(&quantities[i]));
        names_add(&quantity_names, quantities[i].name);
    }
}

size_t quantity_find(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_names);
    return names_find(&quantity_names, name);
}

size_t signal_find(const char *name)
{
    size_t quantity = quantity_find(name);
    return quantity != NOT_FOUND && quantity_is_signal(&quantities[quantity]) ? quantity
                                                                              : NOT_FOUND;
}
