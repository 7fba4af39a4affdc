#include "forensics/analysis/suppress.h"

#include "forensics/analysis/explain.h"
#include "forensics/detectors/excursions.h"

/* A level must be kept for this share of the time that it took to reach. */
static const double least_plateau = 0.1;

/* Returns whether `other` says that the rise has come near its limit, or has done harm. A shortage
 * that was there before is not the rise's doing. */
static bool is_limit_of(const struct detection *rise, const struct detection *other,
                        struct span plateau, double tolerance)
{
    if (other->is_rise || !other->check || shared_length(other->span, plateau) < 0 ||
        (rise->device && other->device && rise->device != other->device))
        return false;
    bool is_related = other->check == rise->check || (subsystem_of(rise) != SUBSYSTEM_NONE &&
                                                      subsystem_of(other) == subsystem_of(rise) &&
                                                      other->check->rank < rise->check->rank);
    return is_related && (is_fault(other->assessment) || other->check == rise->check ||
                          other->span.start >= rise->span.start - tolerance);
}

/* The later rises have been judged. */
static bool is_warm_up(const struct detection_list *list, const struct detection *rise,
                       double tolerance)
{
    struct span plateau = {
        rise->span.end, rise->span.end + fmax(tolerance, least_plateau * span_length(rise->span))};
    const struct detection *next = NULL;
    FOR_EACH_DETECTION(other, list) {
        if (is_limit_of(rise, other, plateau, tolerance))
            return false;
        if (!next && other > rise && other->check == rise->check && other->is_rise &&
            (is_fault(other->assessment) || other->is_warm_up) &&
            other->span.start <= rise->kept_until + tolerance && other->span.start <= plateau.end &&
            other->span.end > rise->span.end)
            next = other;
    }
    /* After a mere pause, it is the end of the next rise that tells. */
    return next ? next->is_warm_up : rise->kept_until >= plateau.end;
}

void suppress_warm_ups(struct detection_list *list, double tolerance)
{
    for (size_t i = list->count; i-- > 0;) {
        struct detection *rise = &list->items[i];
        if (rise->is_rise && is_fault(rise->assessment) && is_warm_up(list, rise, tolerance)) {
            rise->assessment = lowered_to_info(rise->assessment);
            rise->is_warm_up = true;
        }
    }
}

static bool is_at_job_edge(const struct investigation *investigation, size_t node, double time)
{
    double tolerance = node_tolerance(investigation, node);
    struct timed_jobs near =
        jobs_near(&investigation->jobs, node, (struct span){time - tolerance, time + tolerance});
    for (const struct timed_job *at = near.first; at < near.end; at++)
        if (fabs(at->job->span.start - time) <= tolerance ||
            fabs(at->job->span.end - time) <= tolerance)
            return true;
    return false;
}

static bool meets_excursion(const struct detection_list *list, const struct detection *own)
{
    FOR_EACH_DETECTION(other, list)
        if (other->origin == BY_EXCURSION && is_fault(other->assessment) &&
            shared_length(other->span, own->span) > 0)
            return true;
    return false;
}

/* The checks speak for the signals, so a change in them that no check takes for harm is load. */
static void suppress_anomaly(const struct investigation *investigation, size_t node,
                             const struct detection_list *list, struct detection *anomaly)
{
    const struct trace *trace = trace_of(investigation, node);
    const struct forensics_options *options = investigation->options;
    bool is_early = trace->count == 0 || anomaly->span.start < warm_up_end(trace);
    bool is_load = anomaly->blamed_count > 0 && investigation->nodes[node].coverage &&
                   is_checked_metric(investigation, node, anomaly->blamed[0].metric);
    if (trace->count == 0 || (is_early && meets_excursion(list, anomaly)) ||
        (has_healthy_span(options) &&
         shared_length(anomaly->span, options->healthy) > span_length(anomaly->span) / 2))
        anomaly->disposition = DROPPED;
    else if (is_load || (is_early && !stands_out_in_log(investigation, node, anomaly)))
        anomaly->assessment = lowered_to_info(anomaly->assessment);
}

void suppress_normal_load(const struct investigation *investigation, size_t node,
                          struct detection_list *list)
{
    const struct trace *trace = trace_of(investigation, node);
    FOR_EACH_DETECTION(detection, list) {
        bool is_first_boot =
            same_text(detection->event, "boot") && detection == list->items &&
            detection->span.start <= (trace->count ? trace->times[0] : investigation->extent.start);
        bool is_job_phase = detection->origin == BY_EXCURSION &&
                            !has_healthy_span(investigation->options) &&
                            is_at_job_edge(investigation, node, detection->span.start);
        if (detection->origin == BY_DETECTOR)
            suppress_anomaly(investigation, node, list, detection);
        else if (detection->origin == BY_EXCURSION && detection->reason_count == 0)
            detection->disposition = DROPPED;
        else if (is_job_phase || is_first_boot)
            detection->assessment = lowered_to_info(detection->assessment);
    }
}
