/* The rows that tsdetect and tspeers write. */
#pragma once

#include "base/arena.h"
#include "detect/anomaly/deviation.h"
#include "frame/evidence.h"
#include "frame/prediction.h"
#include "frame/sink.h"

/* Zeroed, but for the first two, at the start. */
struct anomaly_writer {
    struct sink *next;
    size_t reasons;
    struct prediction_layout layout;
    struct schema *schema;
    size_t key_count;
    struct evidence_slots evidence_slots;
    struct field *fields;
    double *numbers;
};

struct anomaly_report {
    const char *verdict;
    double score, threshold, since; /* each may be NaN */
    /* Most reports are never read, so the rest may wait for anomaly_explain. */
    const char *sentence;
    const struct deviation *deviations; /* ranked as far as there are to be reasons */
    size_t count;
    double total; /* of the sizes of all that deviate */
    void (*explain)(struct anomaly_report *report, bool wants_sentence);
    void *source;
};

/* Sets the deviations, and the sentence if it is wanted. Only the first call counts. It must come
 * before the report's source judges anything else. */
static inline void anomaly_explain(struct anomaly_report *report, bool wants_sentence)
{
    if (report->explain)
        report->explain(report, wants_sentence);
    report->explain = NULL;
}

static inline bool is_anomalous(const struct anomaly_report *report)
{
    return strcmp(report->verdict, VERDICT_ANOMALOUS) == 0;
}

static inline struct anomaly_report no_data_report(const char *sentence, double since)
{
    return (struct anomaly_report){VERDICT_NO_DATA, NAN, NAN, since, .sentence = sentence};
}

/* It is a half at the threshold, and nears 1 far from it on the verdict's side. */
double anomaly_confidence(const struct anomaly_report *report);
/* Returns an explained report with so many of its deviations, which lasts as long as the arena's
 * memory and the names of the metrics. */
struct anomaly_report *anomaly_report_keep(struct arena *arena, struct anomaly_report report,
                                           size_t reasons);

MUST_CHECK int anomaly_writer_bind(struct anomaly_writer *writer, const struct schema *keys,
                                   struct error *err);
/* The report must have been explained. */
MUST_CHECK int anomaly_writer_write(struct anomaly_writer *writer, const struct field *keys,
                                    const struct anomaly_report *report, struct error *err);
void anomaly_writer_free(struct anomaly_writer *writer);
