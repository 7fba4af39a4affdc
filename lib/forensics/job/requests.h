/* A job's use of what it asked for, and what to ask for next time. */
#pragma once

#include "forensics/investigation.h"

/* Of all its nodes together. What is not known is NaN. */
struct job_efficiency {
    double seconds, cores, cpus;      /* the mean in use, and those that it had */
    double peak, peak_a_node, memory; /* likewise, in bytes */
    double node_memory;               /* the size of one node */
    double gpu_busy, busy_gpus, gpus; /* the first is their mean share */
    bool is_of_nodes;                 /* some of it is the whole nodes' use */
};

struct job_efficiency job_efficiency(const struct investigation *investigation);
/* Adds "1 of its 64 CPUs" and returns true if most of the CPUs or GPUs stood idle. */
bool add_waste(struct buf *to, const struct job_efficiency *use);
/* Adds a list with a line for each resource. Its use tells what the job needs only if it
 * `ran_its_course`. */
void list_use(struct document *document, const struct job_record *job,
              const struct job_efficiency *use, bool ran_its_course);
