#include "collector/atop/fields.h"

#include "base/arith.h"

// clang-format off
#define UNUSED {ATOP_UNUSED, NULL}
#define SCALE {ATOP_SCALE, NULL}
#define DEVICE(before) {ATOP_DEVICE, before}
#define LEVEL(name) {ATOP_LEVEL, name}
#define PAGES(name) {ATOP_PAGES, name}
#define COUNT(name) {ATOP_COUNT, name "/s"}
#define PAGE_COUNT(name) {ATOP_PAGE_COUNT, name "/s"}
#define TICKS(name) {ATOP_TICKS, name}
#define FIELDS(...) ((const struct atop_field[]){__VA_ARGS__, {ATOP_END, NULL}})

#define MODES TICKS("system"), TICKS("user"), TICKS("nice"), TICKS("idle"), TICKS("wait"), \
    TICKS("irq"), TICKS("softirq"), TICKS("steal"), TICKS("guest"), LEVEL("mhz")
#define STALL(name) LEVEL(name "_avg10"), UNUSED, UNUSED, COUNT(name "_us")
#define DISK FIELDS(DEVICE(""), COUNT("busy_ms"), COUNT("reads"), COUNT("read_sectors"), \
    COUNT("writes"), COUNT("write_sectors"), COUNT("discards"), COUNT("discard_sectors"), \
    LEVEL("in_flight"), LEVEL("busy_queue"))

static const struct {
    const char *label, *first;
    const struct atop_field *fields;
} labels[] = {
    {"CPU", NULL, FIELDS(SCALE, LEVEL("count"), MODES)},
    {"cpu", NULL, FIELDS(SCALE, DEVICE("cpu"), MODES)},
    {"CPL", NULL, FIELDS(LEVEL("cpus"), LEVEL("avg1"), LEVEL("avg5"), LEVEL("avg15"),
                         COUNT("switches"), COUNT("interrupts"))},
    {"GPU", NULL, FIELDS(DEVICE("gpu"), UNUSED, UNUSED, LEVEL("busy"), LEVEL("memory_busy"),
                         LEVEL("total_kib"), LEVEL("used_kib"))},
    {"MEM", NULL, FIELDS(SCALE, PAGES("total"), PAGES("free"), PAGES("cache"), PAGES("buffers"),
                         PAGES("slab"), PAGES("dirty"), PAGES("reclaimable"), PAGES("balloon"),
                         PAGES("shared"), UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, PAGES("arc"),
                         UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED,
                         PAGES("available"))},
    {"SWP", NULL, FIELDS(SCALE, PAGES("total"), PAGES("free"), UNUSED, PAGES("committed"),
                         PAGES("commit_limit"))},
    {"PAG", NULL, FIELDS(SCALE, COUNT("scans"), COUNT("stalls"), UNUSED, PAGE_COUNT("swap_in"),
                         PAGE_COUNT("swap_out"), COUNT("oom_kills"), COUNT("compaction_stalls"),
                         COUNT("migrations"), COUNT("numa_migrations"), PAGE_COUNT("in"),
                         PAGE_COUNT("out"))},
    {"PSI", "y", FIELDS(UNUSED, STALL("cpu_some"), STALL("memory_some"), STALL("memory_full"),
                        STALL("io_some"), STALL("io_full"))},
    {"DSK", NULL, DISK},
    {"LVM", NULL, DISK},
    {"MDD", NULL, DISK},
    {"NFM", NULL, FIELDS(DEVICE(""), COUNT("read_bytes"), COUNT("write_bytes"))},
    {"NFC", NULL, FIELDS(COUNT("calls"), COUNT("reads"), COUNT("writes"), COUNT("retransmits"))},
    {"NFS", NULL, FIELDS(COUNT("calls"), COUNT("reads"), COUNT("writes"), COUNT("read_bytes"),
                         COUNT("write_bytes"))},
    {"NET", "upper", FIELDS(UNUSED, COUNT("tcp_in"), COUNT("tcp_out"), COUNT("udp_in"),
                            COUNT("udp_out"), COUNT("ip_in"), COUNT("ip_out"),
                            COUNT("ip_delivered"), COUNT("ip_forwarded"), COUNT("udp_errors"),
                            COUNT("udp_no_ports"), COUNT("tcp_active_opens"),
                            COUNT("tcp_passive_opens"), LEVEL("tcp_established"),
                            COUNT("tcp_retransmits"), COUNT("tcp_errors"), COUNT("tcp_resets"))},
    {"NET", NULL, FIELDS(DEVICE(""), COUNT("rx_packets"), COUNT("rx_bytes"), COUNT("tx_packets"),
                         COUNT("tx_bytes"), LEVEL("mbps"))},
    {"IFB", NULL, FIELDS(DEVICE(""), DEVICE("."), LEVEL("lanes"), LEVEL("mbps"), COUNT("rx_bytes"),
                         COUNT("tx_bytes"), COUNT("rx_packets"), COUNT("tx_packets"))},
    {"NUM", NULL, FIELDS(DEVICE("node"), SCALE, LEVEL("fragmentation"), PAGES("total"),
                         PAGES("free"), PAGES("active"), PAGES("inactive"), PAGES("cache"),
                         PAGES("dirty"), PAGES("slab"))},
};
// clang-format on

const struct atop_field *atop_fields_of(const char *label, const char *first)
{
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcmp(labels[i].label, label) == 0 &&
            (!labels[i].first || strcmp(labels[i].first, first) == 0))
            return labels[i].fields;
    return NULL;
}
