/* What one job took of each of its nodes, over its time. */
#pragma once

#include "frame/keys.h"
#include "frame/sink.h"
#include "signal/convert.h"

struct investigation;

enum resource { CORES, MEMORY, GPU_BUSY, RESOURCES };
enum { USAGE_STEPS = 240 };

struct usage_step {
    double time; /* the mean of its samples' */
    double sums[RESOURCES];
    unsigned samples, counts[RESOURCES];
};

struct node_usage {
    size_t node;
    struct span span;
    struct usage_step *steps;
    size_t step_count;
    double step_seconds;
    double peak_memory, cores, memory; /* the last two are its limits, or the node's size */
    bool is_of_cgroup;                 /* else the values are the whole node's */
    bool has_met_others;               /* the node had several jobs */
    uint64_t held_gpus, busy_gpus;     /* a bit for each device */
};

/* Zeroed means empty. */
struct job_usage {
    struct node_usage *nodes;
    size_t count, capacity;
};

/* Returns a stage that fills in the investigation's usage. It reads the converter's signals, so it
 * must get each row after the checks. */
struct sink *usage_stage_new(struct investigation *investigation,
                             const struct converter *converter);
void job_usage_free(struct job_usage *usage);
/* Returns NaN if there is no sample. */
double usage_mean(const struct node_usage *usage, enum resource resource);

/* These return when the job ran, by its record or else by its samples; NaN if it did not. */
struct span span_on_node(const struct investigation *investigation, size_t node);
struct span span_of_job(const struct investigation *investigation);
/* Returns whether another job is known to have been on the node in that time. */
bool shares_node(const struct investigation *investigation, size_t node, struct span span);
