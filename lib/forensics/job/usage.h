/* What one job took of each of its nodes, over its time. */
#pragma once

#include "detect/check/holders.h"
#include "frame/keys.h"
#include "signal/signals.h"

struct investigation;
struct job_record;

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

/* What finds a job's usage in samples. Only a header changes it. */
struct usage_meter {
    const struct job_record *job;
    size_t *signals;
    struct key_slots keys;
    struct holder_columns holders;
};

/* What it has found of one node. Zeroed at the start. */
struct metered_node {
    struct node_usage *usage; /* NULL until it has a sample of the job */
    bool is_unlisted;
};

void usage_meter_init(struct usage_meter *meter, const struct job_record *job);
void usage_meter_bind(struct usage_meter *meter, const struct schema *schema);
/* Takes the sample that has this lane of the signals. */
void usage_meter_take(const struct usage_meter *meter, struct metered_node *node,
                      const struct row *row, const struct signals *signals, size_t lane);
void usage_meter_free(struct usage_meter *meter);
void metered_node_free(struct metered_node *node);
/* Moves what was found of the node with this number, if anything was. */
void job_usage_add(struct job_usage *usage, struct metered_node *node, size_t number);
void job_usage_free(struct job_usage *usage);
/* Returns NaN if there is no sample. */
double usage_mean(const struct node_usage *usage, enum resource resource);

/* These return when the job ran, by its record or else by its samples; NaN if it did not. */
struct span span_on_node(const struct investigation *investigation, size_t node);
struct span span_of_job(const struct investigation *investigation);
/* Returns whether another job is known to have been on the node in that time. */
bool shares_node(const struct investigation *investigation, size_t node, struct span span);
