/* A finding tells the detections of one incident on one node together. */
#pragma once

#include "forensics/detection.h"
#include "report/document.h"

/* Each stage of the analysis fills in one part. */
struct finding {
    size_t node;
    bool is_asked_for; /* it answers --around */

    /* By correlate(). */
    struct span span;
    struct detection **members; /* in order of time */
    size_t member_count;

    /* By classify(). */
    const struct detection *lead; /* the member that names it */
    const char *verdict, *culprit, *advice;
    struct assessment assessment;
    bool was_drained; /* by an operator */

    /* By narrate(). */
    const char *job, *user; /* that it is about, or that ran then; or NULL */
    const char *job_words;  /* a sentence on that job */
    struct narrative_line *narrative;
    size_t narrative_length;
    struct difference reasons[MOST_RANKED];
    size_t reason_count;

    /* By find_incidents(). */
    size_t incident;      /* from 1 */
    const char *together; /* what befell several nodes, if it is part of that; else NULL */
};

/* Zeroed means empty. */
struct finding_list {
    struct finding *items;
    size_t count, capacity;
};

/* Returns a new finding of one detection, which is valid until the next is added. */
struct finding *finding_list_add(struct finding_list *list, struct detection *detection);
/* Frees and takes out the findings for which `keeps` is false. */
void finding_list_filter(struct finding_list *list, bool (*keeps)(struct finding *, const void *),
                         const void *context);
void finding_list_free(struct finding_list *list);
/* The members must be of one list, which is in order of time. */
void finding_add_member(struct finding *finding, struct detection *detection);

static inline bool finding_is_standing(const struct finding *finding)
{
    return finding->members[0]->is_standing;
}
