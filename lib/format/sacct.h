/* The parser of sacct -P, which turns one line into one job. sacct neither quotes nor escapes a
 * job's name, so its output is not CSV. */
#pragma once

#include "base/error.h"
#include "format/slurm.h"

enum sacct_field {
    SACCT_ID,
    SACCT_RAW_ID,
    SACCT_START,
    SACCT_END,
    SACCT_NODES,
    SACCT_NAME,
    SACCT_USER,
    SACCT_STATE,
    SACCT_EXIT_CODE,
    SACCT_FAILED_NODE,
    SACCT_CPUS,
    SACCT_NCPUS,
    SACCT_MEMORY,
    SACCT_TRES,
    SACCT_TIME_LIMIT,
    SACCT_TOTAL_CPU,
    SACCT_MAX_RSS,
    SACCT_TASKS,
    SACCT_TRES_USED,
    SACCT_PROGRAMS, /* not Slurm's: the commands that tsjob --run has seen, between slashes */
    SACCT_FIELDS
};

struct sacct_header {
    size_t count;
    size_t columns[SACCT_FIELDS]; /* NOT_FOUND for a field that is absent */
};

/* The texts are NULL where the field is absent or empty. */
struct sacct_job {
    const char *id, *nodes, *name, *user, *state, *exit_code;
    struct span span;
    const char *fields[SACCT_FIELDS];
};

/* Of all the job's nodes together. What the line does not tell is NaN. */
struct sacct_request {
    double cpus, memory, gpus, seconds;
};

/* Returns 1 if the line is a header, and 0 if not. Fails if it lacks a column that is needed. */
MUST_CHECK int sacct_parse_header(const char *line, struct sacct_header *header, struct error *err);

/* Returns 1 for a job that has run, and 0 for a step or a job that never started. It cuts the line
 * into the job's texts. A failure gives the cause; the caller adds the place. */
MUST_CHECK int sacct_parse_job(char *line, const struct sacct_header *header, struct sacct_job *job,
                               struct error *err);

struct sacct_request sacct_request(const struct sacct_job *job, size_t nodes);
/* Returns the bytes that all tasks of a step held at their peaks, or NaN. */
double sacct_peak_memory(const struct sacct_job *step);
/* Reads a time such as 1-02:03:04 or 03:04.5. NULL, and words such as UNLIMITED, give NaN. */
double sacct_seconds(const char *text);
/* Returns the signal in an exit code such as 0:9, or as a shell reports it in 137:0; or 0. */
int sacct_signal(const char *exit_code);
