/* The columns with which a prediction tells what was found, how grave it is and what to do. */
#pragma once

#include "frame/assessment.h"
#include "frame/row.h"

/* Each is NOT_FOUND if the stream lacks it. `since` is a cell, and the others are fields. */
struct evidence_slots {
    size_t faults, since, culprit, sentence, severity, scope, action, info, advice;
    size_t set_aside; /* the key of tswin, whose text stands in for the sentence */
};

#define KEY_SET_ASIDE "set_aside"
#define COLUMN_INFO "info"
#define COLUMN_ADVICE "advice"
#define COLUMN_INCIDENT "incident"

enum { EVIDENCE_TEXTS = 8 };

/* Of a node that has no data, and of one that is only unusual. */
#define NO_DATA_ASSESSMENT ((struct assessment){SEVERITY_WARNING, SCOPE_NODE, ACTION_NOTIFY})
#define ANOMALY_ASSESSMENT ((struct assessment){SEVERITY_WARNING, SCOPE_NODE, ACTION_NONE})

/* A text that is missing is NULL. */
struct evidence {
    const char *faults; /* all that hold, the gravest first, separated by spaces */
    double since;
    const char *culprit, *sentence;
    struct assessment assessment;
    const char *info; /* the checks that hold with no harm, separated by spaces */
    const char *advice;
};

struct evidence_slots evidence_slots_of(const struct schema *schema);
struct evidence row_evidence(const struct row *row, const struct evidence_slots *slots);
/* Writes it into a row that is being made, as far as the row has the columns. */
void evidence_put(struct evidence evidence, const struct evidence_slots *slots,
                  struct field *fields, union cell *cells);
/* Adds the columns. Fails if one of their names is taken. */
MUST_CHECK int evidence_add_columns(struct schema *schema, struct error *err);

/* Returns whether the rows are like those of tscheck, tsdetect and tspeers. Those judge a node
 * whatever its job, have already waited out brief alarms, and say no-data themselves when a node
 * stops. Among them `learning` is no alarm, and `anomalous` only a warning. */
bool has_step_verdicts(const struct schema *schema);
/* Returns whether they are like those of tsdetect and tspeers, which have a score. */
bool has_detector_verdicts(const struct schema *schema);
/* Returns whether they are those of tsfindings. */
bool has_finding_columns(const struct schema *schema);
/* Returns the assessment of a verdict that is not the normal class. Where the row states none, it
 * is a warning for a lack of data or a detector's alarm, and critical for a model's class. */
struct assessment assess_verdict(const char *verdict, struct assessment stated, bool is_of_steps);
/* Returns the faults that follow the verdict in the list, or NULL if it is the only one. */
const char *other_faults(const char *faults);
/* Returns the culprit, or NULL if the sentence already names it. Either may be NULL. */
const char *unnamed_culprit(const char *sentence, const char *culprit);
/* Returns whether the verdict is `silent` or `no-data`. */
bool verdict_lacks_data(const char *verdict);
