#include "forensics/drains/replay.h"

#include "base/quantile.h"
#include "base/sort.h"

double time_raised(const struct detection *detection)
{
    return detection->origin == BY_CHECK ? detection->raised : detection->span.start;
}

static bool is_of_checks(const struct detection *detection)
{
    return detection->origin <= BY_EVENT && detection->check && is_fault(detection->assessment);
}

static void add_outcome_row(struct replay *replay, struct replayed_drain drain)
{
    RESERVE(replay->items, replay->capacity, replay->count + 1)[replay->count] = drain;
    replay->count++;
}

/* Returns the best that this fault did for the drain. */
static enum replay_outcome outcome_for(const struct detection *fault, struct span drain,
                                       double since, double tolerance)
{
    double raised = time_raised(fault);
    if (!is_of_checks(fault) || raised < since || fault->span.end < drain.start - DRAIN_HORIZON)
        return MISSED;
    if (fault->assessment.action == ACTION_DRAIN)
        return raised <= drain.start + tolerance ? FORESEEN : raised <= drain.end ? LATE : MISSED;
    return raised <= drain.start + tolerance && fault->assessment.scope == SCOPE_NODE ? WARNED
                                                                                      : MISSED;
}

/* `since` is when the node last came back into service. */
static void judge_site_drain(struct replay *replay, const struct investigation *investigation,
                             const struct site_drain *drain, double since)
{
    const struct node_record *node = &investigation->nodes[drain->node];
    struct replayed_drain best = {MISSED, drain->node, drain->span, drain->reason, NULL, NAN, NAN};
    if (drain->span.start <= node->log.start)
        best.outcome = UNJUDGED;
    /* Two logs of one period stamp the same step at its start and at its end. */
    double tolerance = node->log.period;
    FOR_EACH_DETECTION(fault, &node->detections) {
        enum replay_outcome outcome = outcome_for(fault, drain->span, since, tolerance);
        double lead = drain->span.start - time_raised(fault);
        if (best.outcome != UNJUDGED && outcome != MISSED &&
            (outcome < best.outcome || (outcome == best.outcome && lead > best.lead))) {
            best.outcome = outcome;
            best.fault = fault;
            best.lead = lead;
        }
    }
    best.lead = best.outcome == FORESEEN || best.outcome == WARNED ? fmax(best.lead, 0) : best.lead;
    best.seconds = best.outcome == FORESEEN ? best.lead : span_length(drain->span);
    add_outcome_row(replay, best);
}

static void find_added(struct replay *replay, const struct investigation *investigation,
                       const struct site_drains *drains, size_t node)
{
    size_t last = NOT_FOUND;
    FOR_EACH_DETECTION(fault, &investigation->nodes[node].detections) {
        double raised = time_raised(fault);
        const struct site_drain *next = site_drain_from(drains, node, raised);
        if (!is_of_checks(fault) || fault->assessment.action != ACTION_DRAIN ||
            (next && next->span.start <= fault->span.end + DRAIN_HORIZON))
            continue;
        double end = fmax(fault->span.end,
                          raised + (fault->check->needs_repair ? replay->repair_seconds : 0));
        struct span span = {
            raised,
            fmax(fmin(end, next ? next->span.start : investigation->nodes[node].log.end), raised)};
        if (last == NOT_FOUND || raised > replay->items[last].span.end) {
            last = replay->count;
            add_outcome_row(replay,
                            (struct replayed_drain){ADDED, node, span, NULL, fault, NAN, 0});
        }
        struct replayed_drain *added = &replay->items[last];
        added->span = span_union(added->span, span);
        added->seconds = span_length(added->span);
    }
}

static int by_outcome_and_time(const void *left, const void *right)
{
    const struct replayed_drain *a = left, *b = right;
    return ORDER(a->outcome, b->outcome) ?: compare_doubles(&a->span.start, &b->span.start) ?: ORDER(a->node, b->node);
}

struct replay replay_drains(const struct investigation *investigation,
                            const struct site_drains *drains)
{
    double *lengths = NEW(double, drains->count + 1);
    for (size_t i = 0; i < drains->count; i++)
        lengths[i] = span_length(drains->items[i].span);
    struct replay replay = {.repair_seconds = drains->count
                                                  ? median(lengths, drains->count, MEDIAN_MEAN)
                                                  : DRAIN_HORIZON};
    free(lengths);
    for (const struct site_drain *drain = drains->items; drain != drains->items + drains->count;
         drain++)
        judge_site_drain(&replay, investigation, drain,
                         drain > drains->items && drain[-1].node == drain->node ? drain[-1].span.end
                                                                                : -INFINITY);
    for (size_t node = 0; node < investigation->node_names.count; node++)
        find_added(&replay, investigation, drains, node);
    if (replay.count > 1)
        qsort(replay.items, replay.count, sizeof *replay.items, by_outcome_and_time);
    return replay;
}
