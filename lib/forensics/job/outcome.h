/* How a job ended, why, and whose doing that was. */
#pragma once

#include "forensics/job/requests.h"

enum party { PARTY_NONE, PARTY_JOB, PARTY_NODE, PARTY_NEIGHBOUR, PARTY_SHARED, PARTY_UNKNOWN };

extern const char *const party_names[];

struct job_outcome {
    enum party party;
    const struct finding *cause; /* NULL if no finding tells it */
    size_t odd_node;             /* the one that is unlike the others, or NOT_FOUND */
    bool ran_its_course;         /* so its use is what it needs */
    struct job_efficiency use;
    char *sentence; /* which the caller frees */
};

struct job_outcome judge_job(const struct investigation *investigation);
/* Returns whose doing a finding on one of the job's nodes was. */
enum party party_of(const struct investigation *investigation, const struct finding *finding);
