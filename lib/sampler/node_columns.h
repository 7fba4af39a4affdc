/* Reads the node's pressure, load, limits, disks, links and TCP counters from /proc. */
#pragma once

#include "sampler/kernel_files.h"
#include "sampler/sample.h"

/* Adds them all. What cannot be read is missing. */
void add_node_columns(struct sample *sample, struct kernel_files *files);

/* These take the text of diskstats, net/dev and net/snmp, which may be NULL, and overwrite it. */
void add_disk_columns(struct sample *sample, char *text);
void add_link_columns(struct sample *sample, char *text, const char *sys);
void add_tcp_columns(struct sample *sample, char *text);
