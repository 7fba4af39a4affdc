/* A line for each of a node's CPUs, memory, disks, network and GPUs. */
#pragma once

#include "base/buf.h"
#include "signal/signals.h"

/* `signals` are those of the sample. */
void add_load_lines(struct buf *to, const struct signals *signals, const struct row *sample,
                    bool is_utf8);
