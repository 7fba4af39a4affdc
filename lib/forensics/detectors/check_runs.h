/* Makes a detection of each time that a check holds. */
#pragma once

#include "forensics/investigation.h"

/* Of one node. Zeroed means empty. */
struct check_runs {
    struct run **runs;       /* by check; NULL for one that has never held */
    enum coverage *coverage; /* as in struct node_record */
    struct detection_list detections;
};

/* `results` has one for each check, or is NULL if no sample has come. */
void check_runs_take(struct check_runs *self, struct investigation *investigation,
                     struct check_result *results, struct span step);
/* Ends the detections that are open. */
void check_runs_finish(struct check_runs *self, struct investigation *investigation);
void check_runs_free(struct check_runs *self, size_t checks);
