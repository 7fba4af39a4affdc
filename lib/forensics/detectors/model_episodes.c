#include "forensics/detectors/model_episodes.h"

#include "frame/evidence.h"

int read_model_episodes(const struct forensics_options *options, struct report *report,
                        struct error *err)
{
    static const struct read_options as_they_are = {0};
    struct reader *reader = reader_new(&options->verdicts, 1, NULL, &as_they_are);
    int status = verdict_log_read(&report->log, reader, options->normal_class, err);
    if (status == 0)
        report_find_episodes(report, 0, 0);
    reader_free(reader);
    return status;
}

void add_model_episodes(struct investigation *investigation, const struct report *report)
{
    const struct verdict_log *log = &report->log;
    investigation->normal_class =
        investigation_text(investigation, log->verdicts.items[HEALTHY_VERDICT]);
    for (const struct episode *e = report->episodes; e != report->episodes + report->count; e++) {
        const char *verdict = log->verdicts.items[e->verdict];
        bool is_named = !same_text(verdict, VERDICT_ANOMALOUS) &&
                        !same_text(verdict, VERDICT_UNKNOWN) && !verdict_lacks_data(verdict);
        char *evidence = mem_format("The model says %s", verdict);
        size_t node = names_find(&investigation->node_names, log->nodes.items[e->node]);
        struct detection detection = {
            .origin = BY_MODEL,
            .assessment = e->assessment.scope ? e->assessment
                          : is_named
                              ? (struct assessment){SEVERITY_WARNING, SCOPE_UNSTATED, ACTION_NOTIFY}
                              : ANOMALY_ASSESSMENT,
            .span = {e->start, e->end},
            .verdict = verdict,
            .evidence = evidence,
            .confidence = e->confidence};
        for (size_t i = 0; i < e->top_count && detection.blamed_count < MOST_BLAMED; i++) {
            size_t metric = names_find(&investigation->metrics.names,
                                       log->terms.items[e->top_metrics[i].peak.metric]);
            if (metric != NOT_FOUND)
                detection.blamed[detection.blamed_count++] = (struct difference){.metric = metric};
        }
        if (node != NOT_FOUND && !verdict_lacks_data(verdict))
            investigation_add_detection(investigation, node, detection);
        free(evidence);
    }
}
