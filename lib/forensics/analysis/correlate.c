#include "forensics/analysis/correlate.h"

#include "base/clock.h"

/* A fault that comes back within this many tolerances is the same one. */
enum { TOLERANCES_OF_RELAPSE = 2, OUTLASTING = 8, FEWEST_REPEATS = 4 };

/* The longest pause within one run of a check, or between repeats that are told as one. */
static const double longest_pause = 8 * 3600;

static bool is_same_warning(const struct detection *a, const struct detection *b)
{
    return a->origin == b->origin && a->verdict == b->verdict &&
           (a->origin == BY_CHECK || (a->origin == BY_GAP && a->culprit == b->culprit)) &&
           a->program == b->program && a->device == b->device;
}

/* `earlier` starts no later than `later`. */
static bool are_one_incident(const struct detection *earlier, const struct detection *later,
                             double tolerance)
{
    double apart = later->span.start - earlier->span.end;
    if (is_same_warning(earlier, later) && earlier->run > 0 && earlier->run == later->run &&
        apart <= longest_pause)
        return true;
    if (later->span.start - earlier->span.start <= tolerance)
        return earlier->is_standing == later->is_standing;
    if (earlier->is_standing)
        return false;
    if (earlier->verdict == later->verdict && earlier->culprit == later->culprit)
        return apart <= TOLERANCES_OF_RELAPSE * tolerance;
    /* A warning that has long stood explains nothing that comes later. */
    if (earlier->origin == BY_STATE && earlier->assessment.severity < SEVERITY_CRITICAL)
        return false;
    /* A fault leads to a failure, and else two must hold together. */
    bool is_of_machine = subsystem_of(later) == SUBSYSTEM_MACHINE;
    if (subsystem_of(earlier) != SUBSYSTEM_NONE && subsystem_of(earlier) == subsystem_of(later))
        return apart <= (is_of_machine || is_failure(later) ? tolerance : tolerance / 5);
    /* A node may go down of any fault, and is drained for any. */
    return later->origin == BY_OPERATOR ? apart <= tolerance
                                        : is_of_machine && fabs(apart) <= tolerance;
}

static bool continues(const struct finding *finding, const struct detection *detection,
                      double tolerance)
{
    /* Days with no data may only be days that were not given. */
    if (detection->origin == BY_GAP && !detection->culprit &&
        span_length(detection->span) > fmax(DAY_SECONDS, span_length(finding->span)))
        return false;
    for (size_t i = finding->member_count; i-- > 0;)
        if (are_one_incident(finding->members[i], detection, tolerance))
            return true;
    return false;
}

static void widen(struct finding *finding, struct detection *detection)
{
    finding_add_member(finding, detection);
    finding->span = span_union(finding->span, detection->span);
}

static bool is_named_fault(const struct detection *detection)
{
    return is_fault(detection->assessment) && detection->origin != BY_MODEL &&
           !is_unnamed(detection);
}

/* Only the findings that have not ended long ago are looked at, which keeps the time linear. */
static void place_named(struct finding_list *findings, struct detection_list *detections,
                        double tolerance)
{
    size_t *open = NEW(size_t, detections->count), count = 0;
    double horizon = fmax(longest_pause, TOLERANCES_OF_RELAPSE * tolerance);
    FOR_EACH_DETECTION(detection, detections) {
        if (!is_named_fault(detection) || detection->disposition != UNREPORTED)
            continue;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (detection->span.start <= findings->items[open[i]].span.end + horizon)
                open[kept++] = open[i];
        for (count = kept;
             kept > 0 && !continues(&findings->items[open[kept - 1]], detection, tolerance);)
            kept--;
        if (kept > 0) {
            widen(&findings->items[open[kept - 1]], detection);
        } else {
            open[count++] = findings->count;
            finding_list_add(findings, detection);
        }
    }
    free(open);
}

/* Returns whether the finding is nothing but that warning, of a check or of a gap. */
static bool repeats_warning(const struct finding *finding, const struct detection *warning)
{
    for (size_t i = 0; i < finding->member_count; i++)
        if (!is_same_warning(finding->members[i], warning) ||
            finding->members[i]->assessment.severity != SEVERITY_WARNING)
            return false;
    return finding->member_count > 0;
}

/* Returns the next finding that repeats the one at `at`, before any gap in the data; or NOT_FOUND.
 */
static size_t next_repeat(const struct finding_list *findings, size_t at,
                          const struct detection *warning)
{
    double until = findings->items[at].span.end + longest_pause;
    for (size_t i = at + 1; i < findings->count && findings->items[i].span.start <= until; i++) {
        const struct finding *finding = &findings->items[i];
        if (repeats_warning(finding, warning))
            return i;
        for (size_t k = 0; k < finding->member_count; k++)
            if (finding->members[k]->origin == BY_GAP)
                return NOT_FOUND;
    }
    return NOT_FOUND;
}

static bool has_members(struct finding *finding, const void *unused)
{
    (void)unused;
    return finding->member_count > 0;
}

/* A warning that keeps coming back is one matter, and is told once. */
static void fold_repeats(struct finding_list *findings)
{
    for (size_t first = 0; first < findings->count; first++) {
        struct finding *finding = &findings->items[first];
        const struct detection *warning = finding->lead;
        size_t count = repeats_warning(finding, warning);
        for (size_t at = first; count > 0 && count < FEWEST_REPEATS &&
                                (at = next_repeat(findings, at, warning)) != NOT_FOUND;)
            count++;
        for (size_t at = first;
             count == FEWEST_REPEATS && (at = next_repeat(findings, at, warning)) != NOT_FOUND;) {
            struct finding *repeat = &findings->items[at];
            for (size_t i = 0; i < repeat->member_count; i++)
                widen(finding, repeat->members[i]);
            repeat->member_count = 0;
        }
    }
    finding_list_filter(findings, has_members, NULL);
}

static struct finding *most_met(const struct finding_list *findings,
                                const struct detection *detection, double tolerance)
{
    struct finding *best = NULL;
    double most = -tolerance;
    for (struct finding *finding = findings->items; finding != findings->items + findings->count;
         finding++) {
        double shared = shared_length(finding->span, detection->span);
        if (shared >= most &&
            (!finding_is_standing(finding) || 2 * shared > span_length(finding->span))) {
            most = shared;
            best = finding;
        }
    }
    return best;
}

static void place_anomaly(struct finding_list *findings, struct detection *anomaly,
                          double tolerance)
{
    struct finding *best = most_met(findings, anomaly, tolerance);
    if (best && is_unnamed(best->lead))
        widen(best, anomaly);
    /* A brief fault does not account for a long anomaly. */
    else if (best &&
             span_length(anomaly->span) <= OUTLASTING * (span_length(best->span) + tolerance))
        finding_add_member(best, anomaly);
    else
        finding_list_add(findings, anomaly);
}

/* Returns whether the check's info is only the same fault, before it did harm or after. */
static bool is_echo(const struct finding *finding, const struct detection *info)
{
    for (size_t i = 0; i < finding->member_count; i++)
        if (finding->members[i]->verdict == info->verdict)
            return true;
    return false;
}

/* A lesser event is told with the finding that it meets, and a check's info if it may have led to
 * that. A change of the load is only accounted for. */
static void place_context(struct finding_list *findings, struct detection *info, double tolerance)
{
    struct finding *best = most_met(findings, info, tolerance);
    if (!best)
        return;
    if (is_unnamed(info) || (info->origin == BY_CHECK && is_echo(best, info))) {
        if (is_unnamed(info) || 4 * span_length(best->span) > span_length(info->span))
            info->disposition = DROPPED;
    } else if (info->origin != BY_CHECK || (info->is_rise && subsystem_of(info) != SUBSYSTEM_NONE &&
                                            subsystem_of(info) == subsystem_of(best->lead) &&
                                            info->span.start < best->span.start)) {
        finding_add_member(best, info);
    }
}

static const struct detection *model_member(const struct finding *finding)
{
    for (size_t i = finding->member_count; i-- > 0;)
        if (finding->members[i]->origin == BY_MODEL)
            return finding->members[i];
    return NULL;
}

/* Gives the finding from a time on to a new one, which shares the members that go on. */
static void split_finding(struct finding_list *findings, size_t number, struct detection *episode)
{
    struct finding *later = finding_list_add(findings, episode),
                   *earlier = &findings->items[number];
    later->span.end = fmax(later->span.end, earlier->span.end);
    earlier->span.end = fmax(later->span.start, earlier->span.start);
    for (size_t i = 0; i < earlier->member_count; i++)
        if (earlier->members[i]->origin != BY_MODEL &&
            shared_length(earlier->members[i]->span, episode->span) > 0)
            finding_add_member(later, earlier->members[i]);
}

static bool is_beyond_models(const struct finding *finding)
{
    for (size_t i = 0; i < finding->member_count; i++)
        if (is_failure(finding->members[i]))
            return true;
    return subsystem_of(finding->lead) == SUBSYSTEM_MACHINE;
}

/* A model's episode joins a finding of the same time. Each of its classes gets one of its own. */
static void place_episode(struct finding_list *findings, struct detection *episode,
                          double tolerance)
{
    (void)tolerance;
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *finding = &findings->items[i];
        if (2 * shared_length(finding->span, episode->span) <= span_length(episode->span) ||
            is_beyond_models(finding))
            continue;
        const struct detection *before = model_member(finding);
        if (before && before->verdict != episode->verdict)
            split_finding(findings, i, episode);
        else
            widen(finding, episode);
        return;
    }
    finding_list_add(findings, episode);
}

struct finding_list correlate(struct detection_list *detections, double tolerance)
{
    enum { ANOMALIES, EPISODES, CONTEXT, PASSES };
    static void (*const place[PASSES])(struct finding_list *, struct detection *,
                                       double) = {place_anomaly, place_episode, place_context};
    struct finding_list findings = {0};
    place_named(&findings, detections, tolerance);
    fold_repeats(&findings);
    for (int pass = 0; pass < PASSES; pass++) {
        FOR_EACH_DETECTION(detection, detections) {
            int turn = !is_fault(detection->assessment) ? CONTEXT
                       : detection->origin == BY_MODEL  ? EPISODES
                                                        : ANOMALIES;
            if (turn == pass && !is_named_fault(detection) && detection->disposition == UNREPORTED)
                place[pass](&findings, detection, tolerance);
        }
    }
    return findings;
}
