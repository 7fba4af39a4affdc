/* Names and conventions that belong to no one collector, as in a table that a script has made. */
#include "collector/collector.h"

/* The traffic is named as psutil names its counters. */
static const struct metric_row names[] = {
    GAUGE("load1", "raw.load", 1),
    COUNTER("bytes_recv", "net.receive", 1),
    COUNTER("bytes_sent", "net.send", 1),
    COUNTER("packets_recv", "net.packets", 1),
    COUNTER("packets_sent", "net.packets", 1),
    {0},
};

/* Prometheus's counters end in _total, but with no labels so do sizes such as mem_total. */
static const struct metric_row conventions[] = {
    OTHER_GAUGE("*/*"),
    OTHER_GAUGE("*%*"),
    OTHER_COUNTER("*_total{*}"),
    OTHER_COUNTER("*_seconds_total"),
    OTHER_COUNTER("*_requests_total"),
    OTHER_COUNTER("*_errors_total"),
    OTHER_COUNTER("process_*_total"),
    OTHER_COUNTER("go_*_total"),
    {0},
};

static const struct metric_group groups[] = {
    {"any", names, NULL},
    {"any", conventions, NULL},
    {0},
};

const struct collector common_collector = {.rank = 18, .groups = groups};
