/* The jobs that ran on the nodes of an investigation, found by their name or by their time. */
#pragma once

#include "base/names.h"
#include "frame/keys.h"

enum job_fate { JOB_NOT_FAILED, JOB_FAILED, JOB_KILLED, JOB_LOST_NODE };

/* Its texts belong to the investigation. */
struct job_span {
    size_t node;
    const char *id;
    struct span span;
    const char *title;  /* as "Job 7 (lmp) of ann" */
    const char *ending; /* as "failed after 2 h"; NULL if it is not known */
    const char *user;   /* or NULL */
    enum job_fate fate;
};

struct timed_job {
    const struct job_span *job;
    double latest_end; /* of this and of the node's jobs that start before it */
};

/* Zeroed means empty. */
struct job_list {
    struct job_span *items;
    size_t count, capacity;
    struct names keys; /* of node and id */
    size_t *latest;    /* item of each key */
    size_t latest_capacity;
    struct timed_job *by_start;
};

struct timed_jobs {
    const struct timed_job *first, *end;
};

/* The results of these two are valid until the next job is added. */
struct job_span *job_list_add(struct job_list *list, struct job_span job);
/* Returns the node's latest job of this name, or NULL. */
struct job_span *job_list_find(struct job_list *list, size_t node, const char *id);
/* Comes after the last job has its span, and before jobs_near. */
void job_list_finish(struct job_list *list);
/* Returns jobs of the node in order of their start, among them all that touch the span. */
struct timed_jobs jobs_near(const struct job_list *list, size_t node, struct span span);
void job_list_free(struct job_list *list);
