/* All that is known of some nodes' past: their samples, what each detector saw in them, and the
 * findings that those make up. */
#pragma once

#include "detect/check/check_result.h"
#include "forensics/finding.h"
#include "forensics/fleet/incidents.h"
#include "forensics/job/usage.h"
#include "forensics/jobs.h"
#include "forensics/options.h"
#include "forensics/trace.h"
#include "verdict/ranking.h"

struct node_record {
    const char *name; /* empty if the logs give none */
    struct trace trace;
    enum coverage *coverage; /* the best that each check has had; NULL if none had its signals */
    struct detection_list detections;
    bool has_idle_samples;   /* so its log is not one of jobs alone */
    struct extent log;       /* zeroed until the logs are read */
    struct detection *asked; /* the change that answers --around, if it is no other; or NULL */
};

/* Zeroed, but for the options, at the start. */
struct investigation {
    const struct forensics_options *options;
    struct rules rules;
    struct metric_table metrics;
    struct names node_names;
    struct node_record *nodes;
    struct names texts; /* owns the texts of the detections and the findings */
    struct job_list jobs;
    struct ranking peers;
    const char *normal_class;
    bool has_event_logs, has_states, has_findings;
    size_t mistimed_rows;

    struct job_usage usage;      /* of the job that is asked about */
    struct detection_list given; /* one for each finding that was read as a row */

    struct finding_list findings;   /* the gravest first */
    struct incident_list incidents; /* likewise */
    struct names context;           /* a line for each thing that is worth knowing, and no fault */
    struct names remarks;           /* on how the logs were read */
    struct extent extent;
};

/* Returns the node's number, and adds it if it is new. NULL is the node with no name. */
size_t investigation_node(struct investigation *self, const char *name);
/* Returns a copy that lasts as long as the investigation, or NULL for NULL or an empty text. */
const char *investigation_text(struct investigation *self, const char *text);
/* Copies the texts, and finds the check that describes the verdict. The result is valid until the
 * list's next detection is added. Several threads may call this, and the one above. */
struct detection *investigation_list_detection(struct investigation *self,
                                               struct detection_list *list,
                                               struct detection detection);
struct job_span *investigation_add_job(struct investigation *self, size_t node, const char *id,
                                       struct span span);
/* Widens the extent to hold the span. */
void investigation_cover(struct investigation *self, struct span span);
void investigation_free(struct investigation *self);

static inline struct detection *investigation_add_detection(struct investigation *self, size_t node,
                                                            struct detection detection)
{
    return investigation_list_detection(self, &self->nodes[node].detections, detection);
}

static inline const struct trace *trace_of(const struct investigation *self, size_t node)
{
    return &self->nodes[node].trace;
}

/* Returns the time within which two things on a node count as simultaneous. */
static inline double node_tolerance(const struct investigation *self, size_t node)
{
    double period =
        trace_of(self, node)->count ? trace_of(self, node)->period : self->nodes[node].log.period;
    return trace_of(self, node)->count || period > 0 ? fmax(15, 2.5 * period) : 60;
}

/* Returns whether the finding still held when its node's log ended. */
static inline bool is_ongoing(const struct investigation *self, const struct finding *finding)
{
    return span_length(finding->span) > 0 &&
           finding->span.end >=
               self->nodes[finding->node].log.end - node_tolerance(self, finding->node);
}
