/* Samples a Linux machine's /proc and /sys. */
#pragma once

#include "frame/row.h"

struct proc_options {
    const char *proc, *sys; /* the two directories */
    const char *node;
    bool all;   /* not only the columns that LDMS has */
    bool usage; /* with `all`, also who uses most */
};

struct proc_sampler;

/* The options' texts must outlive the sampler. */
struct proc_sampler *proc_sampler_new(const struct proc_options *options);
void proc_sampler_free(struct proc_sampler *sampler);

/* The row is valid until the next call. Its schema changes when the columns do. */
MUST_CHECK int proc_sample(struct proc_sampler *sampler, double time, struct row *row,
                           struct error *err);
