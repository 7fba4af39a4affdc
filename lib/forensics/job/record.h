/* What is known of one job before its samples are read: where and when it ran, how it ended, what
 * it asked for and what Slurm counted. */
#pragma once

#include "base/names.h"
#include "frame/keys.h"

struct log_set;

/* A fault this long before a job may still be its cause, and a node that went down under it may
 * take this long after it to tell why. */
enum { JOB_LOOKS_BACK = 3600, JOB_LOOKS_AHEAD = 3 * 3600 };

/* A text that is not known is NULL, and a number NaN. The amounts are of all its nodes together. */
struct job_record {
    const char *id;       /* as the samples have it */
    const char *shown_id; /* such as 88_3, for a task of an array */
    const char *name, *user, *state, *exit_code, *failed_node;
    struct span span; /* the end is NaN while it runs */
    struct names nodes;
    struct names programs; /* of a command that ran with no Slurm */
    double cpus, memory, gpus, time_limit;
    double cpu_seconds, peak_memory, peak_memory_a_node;
    struct names texts;
};

/* Returns a record that has only the job's name. */
struct job_record job_record_named(const char *id);
/* Looks for the job in the set's files of sacct, then in the file `sacct`, which may be NULL, and
 * then in the samples. Fails if it is in none. */
MUST_CHECK int job_record_find(struct job_record *job, struct log_set *logs, const char *sacct,
                               struct error *err);
void job_record_free(struct job_record *job);

/* Both take NULL. */
static inline bool is_accounted(const struct job_record *job)
{
    return job && job->state;
}

static inline bool job_has_state(const struct job_record *job, const char *state)
{
    return is_accounted(job) && strncmp(job->state, state, strlen(state)) == 0;
}

/* Returns the time that tells of the job. An end that is not known is infinite. */
static inline struct span job_surroundings(const struct job_record *job)
{
    return (struct span){isnan(job->span.start) ? -INFINITY : job->span.start - JOB_LOOKS_BACK,
                         isnan(job->span.end) ? INFINITY : job->span.end + JOB_LOOKS_AHEAD};
}
