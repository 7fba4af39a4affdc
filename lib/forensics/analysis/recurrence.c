#include "forensics/analysis/recurrence.h"

#include "detect/anomaly/schedule.h"
#include "forensics/analysis/contrast.h"
#include "forensics/output/words.h"

static bool reason_recurs(const struct trace *trace, const struct difference *reason,
                          struct rows rows, size_t length)
{
    const float *values = trace_values(trace, reason->metric);
    double direction = direction_of(reason), edge = direction > 0 ? reason->high : reason->low;
    double reach = edge + (reason->value - edge) / most_growth;
    size_t beyond = 0;
    for (size_t row = rows.first; values && row < rows.end; row++)
        beyond += direction * (values[row] - reach) >= 0;
    return 4 * beyond > length;
}

/* Returns 1 if the detection's leading reasons all recur in the span, 0 if not, and NaN if there is
 * no data. */
static double recurs_in(const struct trace *trace, const struct detection *detection,
                        struct span span)
{
    struct rows rows = trace_rows(trace, span), own = trace_rows(trace, detection->span);
    bool recurs = true;
    for (size_t i = 0; i < min_size(detection->reason_count, SHOWN_METRICS) && recurs; i++)
        recurs = reason_recurs(trace, &detection->reasons[i], rows, own.end - own.first);
    /* Of metrics in step only one is a reason, and this time the others may have gone further. */
    for (size_t i = 0; detection->origin == BY_DETECTOR &&
                       i < min_size(detection->blamed_count, SHOWN_METRICS) && recurs;
         i++)
        recurs = 2 * detection->blamed[i].effect < detection->blamed[0].effect ||
                 detection->blamed[i].kind >= FREEZE ||
                 reason_recurs(trace, &detection->blamed[i], rows, 0);
    return rows.first == rows.end ? NAN : (double)recurs;
}

static double gap_recurs_in(const struct detection_list *list, const struct detection *own,
                            struct span span)
{
    FOR_EACH_DETECTION(other, list)
        if (other->origin == BY_GAP && other->culprit == own->culprit &&
            other->span.start >= span.start && other->span.end <= span.end)
            return 1;
    return 0;
}

/* A metric may be as high at that hour each day for other reasons than this fault. */
static bool fault_recurs(const struct detection_list *list, const struct detection *own,
                         const struct schedule *schedule)
{
    unsigned count = 1;
    FOR_EACH_DETECTION(other, list)
        count +=
            other->verdict == own->verdict && shared_length(other->span, own->span) < 0 &&
            keeps_schedule(schedule, other->span.start, own->span.start, span_length(own->span));
    return count >= schedule->fewest;
}

/* Returns how often the detection is seen at its place in the schedule, or 0 if that is under half
 * of the times, or if it is seen as much halfway between them. */
static size_t count_recurrences(const struct trace *trace, const struct detection_list *list,
                                const struct detection *detection, const struct schedule *schedule)
{
    struct span all = trace_span(trace);
    double tolerance = fmax(schedule->tolerance, trace->period), seen[2] = {0}, tried[2] = {0};
    double half = schedule->seconds / 2;
    if (span_length(all) / half > 1e5 || 8 * tolerance > schedule->seconds ||
        span_length(detection->span) > (detection->origin == BY_GAP ? schedule->seconds : half / 2))
        return 0;
    for (long i = lround(ceil((all.start - detection->span.start) / half));
         detection->span.end + (double)i * half <= all.end; i++) {
        struct span span = {detection->span.start + (double)i * half - tolerance,
                            detection->span.end + (double)i * half + tolerance};
        double recurs = detection->origin == BY_GAP ? gap_recurs_in(list, detection, span)
                                                    : recurs_in(trace, detection, span);
        seen[i % 2 != 0] += recurs > 0;
        tried[i % 2 != 0] += !isnan(recurs);
    }
    return seen[0] >= schedule->fewest && 2 * seen[0] > tried[0] && 3 * seen[1] <= seen[0]
               ? (size_t)seen[0]
               : 0;
}

static bool is_like(const struct detection *a, const struct detection *b,
                    const struct schedule *schedule)
{
    return (a->reason_count > 0) == (b->reason_count > 0) &&
           (a->reason_count == 0 || a->reasons[0].metric == b->reasons[0].metric) &&
           keeps_schedule(schedule, a->span.start, b->span.start, span_length(a->span));
}

static void say_schedule(struct investigation *investigation, size_t node,
                         const struct detection *detection, const struct schedule *schedule,
                         size_t count)
{
    for (const struct detection *earlier = investigation->nodes[node].detections.items;
         earlier != detection; earlier++)
        if (earlier->disposition == SCHEDULED && is_like(earlier, detection, schedule))
            return;
    struct buf line = {0};
    add_node_prefix(&line, investigation, node);
    buf_add_format(&line, "%s at about %s, %zu times: ", schedule->words,
                   phrase_clock(detection->span.start, schedule->clock).text, count);
    add_detection_words(&line, investigation, node, detection, 1);
    add_line(&investigation->context, "%s.", buf_text(&line));
    buf_free(&line);
}

/* Work that fails, or runs short of memory, does so however regular it is. */
static bool may_be_routine(const struct detection *detection)
{
    bool is_seen = detection->reason_count > 0 && detection->reasons[0].kind < FREEZE &&
                   detection->is_shown_by_first;
    return detection->disposition == UNREPORTED &&
           detection->assessment.severity < SEVERITY_CRITICAL && !is_failure(detection) &&
           detection->origin != BY_MODEL && detection->origin != BY_PEERS &&
           subsystem_of(detection) != SUBSYSTEM_MEMORY && (detection->origin == BY_GAP || is_seen);
}

void suppress_scheduled(struct investigation *investigation, size_t node,
                        struct detection_list *list)
{
    FOR_EACH_DETECTION(detection, list) {
        for (size_t i = 0; i < COUNT_OF(schedules) && may_be_routine(detection); i++) {
            size_t count =
                count_recurrences(trace_of(investigation, node), list, detection, &schedules[i]);
            if (count == 0 ||
                (detection->origin < BY_GAP && !fault_recurs(list, detection, &schedules[i])))
                continue;
            /* Jobs change the load at all hours, so some changes keep a schedule by chance. */
            if (!is_unnamed(detection) || investigation->jobs.count == 0)
                say_schedule(investigation, node, detection, &schedules[i], count);
            detection->disposition = SCHEDULED;
        }
    }
}
