/* Makes a detection of each alarm of the detector, or of the comparison with peers. */
#pragma once

#include "detect/anomaly/anomaly_row.h"
#include "forensics/investigation.h"

/* Of one node and one origin. Zeroed means empty. */
struct score_runs {
    struct alarm_run *alarm; /* NULL unless one is open */
    struct detection_list detections;
};

/* `report` is NULL for a step that does not count. */
void score_runs_take(struct score_runs *self, struct investigation *investigation,
                     enum origin origin, struct anomaly_report *report, struct span span);
/* Explains the report, and returns as much of its sentence as may be shown. */
const char *shown_sentence(const struct investigation *investigation, enum origin origin,
                           struct anomaly_report *report);
/* Ends the alarm, if one is open. */
void score_runs_close(struct score_runs *self, struct investigation *investigation);
void score_runs_free(struct score_runs *self);
