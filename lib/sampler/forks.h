/* Estimates who made the node's new processes and threads. The kernel counts them only for the
 * whole node, and in a storm they end long before a scan could see them. */
#pragma once

#include "sampler/processes.h"

enum { KEPT_PROBES = 32 };

/* Zeroed means empty. */
struct fork_estimator {
    double *forks; /* the result, for each process of the table */
    size_t capacity;
    /* The latest looks at the newest task, as a ring. */
    struct {
        pid_t parent; /* 0 if the task had ended */
        double time;
    } probes[KEPT_PROBES];
    size_t next;
};

/* Shares out the node's forks since the table's last scan. */
void estimate_forks(struct fork_estimator *estimator, struct process_table *table,
                    double node_forks);
