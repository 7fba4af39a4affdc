/* What one check says of a node, and how a step's values bring that up to date. */
#pragma once

#include "detect/check/alarm.h"
#include "detect/check/holders.h"
#include "signal/slot_table.h"

enum { JOB_ID_BYTES = 24 };

enum coverage {
    COVERAGE_NONE,  /* it lacks its signals */
    COVERAGE_EARLY, /* it has not had them for long enough to show a fault */
    COVERAGE_FULL,
};

/* The latest rise that the check has told of with rate(). */
struct rise {
    bool is_kept; /* at least half of it is still there */
    uint32_t operand;
    size_t device;
    double halfway;
};

/* Zeroed at the start. */
struct check_result {
    enum coverage coverage;
    double watched;       /* seconds in which it has had its signals, and was not at rest */
    bool is_pending;      /* a condition of harm holds, but has not lasted yet */
    bool rules_out_drain; /* its conditions that drain can be told, and none is near to holding */
    bool is_at_rest; /* only a condition that holds, or a change of its signals, can alter it */
    /* The rest is valid while the assessment has a severity. */
    struct assessment assessment;
    double since;
    const struct condition *condition; /* that the evidence is of */
    const char *advice;
    bool is_fresh; /* the evidence is of the latest step */
    struct buf evidence, culprit;
    struct culprit process;
    bool has_newcomer;      /* that process tipped the balance, and stays the culprit */
    const char *device;     /* the first that is blamed, or NULL */
    char job[JOB_ID_BYTES]; /* that it is about; empty if that is not known */
    struct rise rise;
};

/* One step of one node, with its expressions computed. */
struct check_step {
    const struct rules *rules;
    const struct evaluator *values;
    const struct slot_table *devices;       /* by kind */
    const struct device_slots *alarm_slots; /* by condition */
    struct alarm *alarms;
    const struct culprits *culprits; /* NULL if the samples name no process */
    const struct holders *holders;
    const char *node, *job; /* either may be NULL */
    double start, length;
    size_t samples;
    bool takes_shortcuts;
};

/* Advances the alarms of these conditions of the check. */
void check_result_advance(struct check_result *result, const struct check *check,
                          const struct condition *const *conditions, size_t count,
                          const struct check_step *step);

static inline bool check_is_undecided(const struct check_result *result)
{
    return result->coverage == COVERAGE_EARLY ||
           (result->coverage == COVERAGE_FULL && result->is_pending);
}

/* `job` may be NULL. */
void check_result_set_job(struct check_result *result, const char *job);
/* Forgets all but its buffers. */
void check_result_reset(struct check_result *result);
void check_result_free(struct check_result *result);
