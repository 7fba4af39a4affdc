/* The table of what metrics mean. Each collector has its rows of it.
 *
 * A row's pattern is a column's name without its ::SOURCE. In it, `*` stands for any text, `$` for
 * a number, `@` for the device's name, and `@$` for its number. Labels in braces must all be there,
 * but a column may have others too, so node_cpu_seconds_total{mode=idle} matches a column of each
 * CPU.
 *
 * A column takes its meaning from the first group that has a row for it, and there from every row
 * that matches. A group's columns that give one quantity of one device are combined as the quantity
 * says, which for most is their sum. Where several groups give it, the first with a value counts.
 */
#pragma once

#include <stddef.h>

enum metric_type {
    METRIC_GAUGE,    /* a level, or a rate that the collector has worked out */
    METRIC_COUNTER,  /* cumulative */
    METRIC_EXCLUDED, /* no signal may use the column, whatever this or a later group says */
    METRIC_TALLY,    /* the quantity is the number of such columns that have a value */
};

struct metric_row {
    const char *pattern;
    enum metric_type type;
    const char *quantity; /* NULL if the row only tells the type */
    double scale;         /* to the quantity's unit, for a counter a second; with none, to bytes */
    const char *device;   /* the device's name, if it is not what the pattern's `@` stands for */
};

struct metric_group {
    const char *collector;
    const struct metric_row *rows; /* ended by a zeroed one */
    /* Names such as `user` or `r` tell nothing alone. If this list is given, the rows count only
     * for a source that is named in it, or that has a column named in it, bare or with
     * the same labels, or one that a pattern in it with a `*` matches. It ends with NULL. */
    const char *const *signature;
};

#define GAUGE(name, into, factor)                                                                  \
    {                                                                                              \
        .pattern = (name), .type = METRIC_GAUGE, .quantity = (into), .scale = (factor)             \
    }
#define COUNTER(name, into, factor)                                                                \
    {                                                                                              \
        .pattern = (name), .type = METRIC_COUNTER, .quantity = (into), .scale = (factor)           \
    }
#define TALLY(name, into)                                                                          \
    {                                                                                              \
        .pattern = (name), .type = METRIC_TALLY, .quantity = (into), .scale = 1                    \
    }
#define EXCLUDED(name)                                                                             \
    {                                                                                              \
        .pattern = (name), .type = METRIC_EXCLUDED                                                 \
    }
#define OTHER_GAUGE(name)                                                                          \
    {                                                                                              \
        .pattern = (name), .type = METRIC_GAUGE                                                    \
    }
#define OTHER_COUNTER(name)                                                                        \
    {                                                                                              \
        .pattern = (name), .type = METRIC_COUNTER                                                  \
    }

#define OTHER_SIZE(name, bytes)                                                                    \
    {                                                                                              \
        .pattern = (name), .type = METRIC_GAUGE, .scale = (bytes)                                  \
    }
/* Gives the row for DEVICE:NAME, and for the bare name that a log of one device has. */
#define PER_DEVICE(ROW, name, ...) ROW("@:" name, ##__VA_ARGS__), ROW(name, ##__VA_ARGS__)
#define SIGNATURE(...) ((const char *const[]){__VA_ARGS__, NULL})

/* These exclude kinds of device, whose name a pattern has between `before` and `after`. */
#define NO_MEMORY_DISKS(before, after)                                                             \
    EXCLUDED(before "loop$" after), EXCLUDED(before "ram$" after), EXCLUDED(before "zram$" after)
/* These types of file system are always full. */
#define NO_IMAGES(before, after)                                                                   \
    EXCLUDED(before "*squashfs*" after), EXCLUDED(before "fuse.s*fuse*" after),                    \
        EXCLUDED(before "erofs" after), EXCLUDED(before "iso9660" after),                          \
        EXCLUDED(before "udf" after)

/* These count the files that they have as their inodes, and set no limit. */
#define NO_INODE_LIMIT(before, after)                                                              \
    EXCLUDED(before "fuse" after), EXCLUDED(before "fuse.*" after), EXCLUDED(before "ceph" after)
#define REMOTE_TYPES(before, after)                                                                \
    TALLY(before "nfs*" after, "fs.remote"), TALLY(before "lustre" after, "fs.remote"),            \
        TALLY(before "gpfs" after, "fs.remote"), TALLY(before "beegfs" after, "fs.remote"),        \
        TALLY(before "ceph" after, "fs.remote"), TALLY(before "cifs" after, "fs.remote"),          \
        TALLY(before "panfs" after, "fs.remote"), TALLY(before "wekafs" after, "fs.remote"),       \
        TALLY(before "fuse.*" after, "fs.remote")

/* The kernel's /proc/vmstat, which several collectors pass on under a prefix. pgpgin is in KiB and
 * pswpin in pages. Before Linux 4.8 pgscan_direct is split by zone; pgscan_direct_throttle counts
 * stalls, not pages. Since 5.9 workingset_refault is split into _anon and _file. */
#define PAGING_ROWS(prefix)                                                                        \
    COUNTER(prefix "pgfault", "raw.faults", 1),                                                    \
        COUNTER(prefix "pgmajfault", "mem.major_faults", 1),                                       \
        COUNTER(prefix "pgpgin", "io.read", KIB), COUNTER(prefix "pgpgout", "io.write", KIB),      \
        COUNTER(prefix "pswpin", "raw.pages_in", 1),                                               \
        COUNTER(prefix "pswpout", "raw.pages_out", 1),                                             \
        COUNTER(prefix "workingset_refault", "mem.refaults", 1),                                   \
        COUNTER(prefix "workingset_refault_anon", "mem.refaults", 1),                              \
        COUNTER(prefix "workingset_refault_file", "mem.refaults", 1),                              \
        COUNTER(prefix "pgscan_direct", "mem.reclaim", 1),                                         \
        COUNTER(prefix "pgscan_direct_dma", "mem.reclaim", 1),                                     \
        COUNTER(prefix "pgscan_direct_dma32", "mem.reclaim", 1),                                   \
        COUNTER(prefix "pgscan_direct_normal", "mem.reclaim", 1),                                  \
        COUNTER(prefix "pgscan_direct_movable", "mem.reclaim", 1),                                 \
        GAUGE(prefix "nr_free_pages", "raw.pages_free", 1),                                        \
        COUNTER(prefix "oom_kill", "mem.oom_kills", 1)
/* The other nr_* of /proc/vmstat are levels. */
#define CUMULATIVE_NR_ROWS(prefix)                                                                 \
    OTHER_COUNTER(prefix "nr_dirtied"), OTHER_COUNTER(prefix "nr_written"),                        \
        OTHER_COUNTER(prefix "nr_throttled_written"), OTHER_COUNTER(prefix "nr_vmscan_*"),         \
        OTHER_COUNTER(prefix "nr_foll_pin_*"), OTHER_COUNTER(prefix "nr_tlb_*")
/* An InfiniBand port's counters, under the names that the kernel gives them. */
#define INFINIBAND_ROWS(before, after)                                                             \
    COUNTER(before "port_rcv_data" after, "net.receive", IB_WORD),                                 \
        COUNTER(before "port_xmit_data" after, "net.send", IB_WORD),                               \
        COUNTER(before "port_rcv_packets" after, "net.packets", 1),                                \
        COUNTER(before "port_xmit_packets" after, "net.packets", 1),                               \
        COUNTER(before "port_rcv_errors" after, "net.errors", 1),                                  \
        COUNTER(before "symbol_error" after, "net.errors", 1),                                     \
        COUNTER(before "port_xmit_discards" after, "net.drops", 1),                                \
        COUNTER(before "link_downed" after, "net.link_downs", 1),                                  \
        COUNTER(before "symbol_error" after, "net.symbol_errors", 1),                              \
        COUNTER(before "local_link_integrity_errors" after, "net.integrity_errors", 1),            \
        COUNTER(before "link_error_recovery" after, "net.recoveries", 1),                          \
        OTHER_COUNTER(before "port_xmit_wait" after),                                              \
        OTHER_COUNTER(before "port_unicast_rcv_packets" after),                                    \
        OTHER_COUNTER(before "port_unicast_xmit_packets" after),                                   \
        OTHER_COUNTER(before "port_multicast_rcv_packets" after),                                  \
        OTHER_COUNTER(before "port_multicast_xmit_packets" after)

#define PERCENT 0.01
#define KIB 1024.0
#define MIB 1048576.0
#define MILLI 0.001
#define MICRO 1e-6
#define IB_WORD 4.0  /* InfiniBand counts data in units of four bytes */
#define TICK 0.01    /* USER_HZ is 100 on every architecture that Linux still runs on */
#define SECTOR 512.0 /* in the kernel's statistics, whatever the disk's own */
