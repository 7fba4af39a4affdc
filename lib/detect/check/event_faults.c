#include "detect/check/event_faults.h"

enum { MOST_FAULTS = 32 };

static const double brief_seconds = 60;

struct event_fault {
    size_t check;
    const char *until; /* the kind of event that ends it, or NULL */
    double latest, end;
    struct check_result result;
};

/* An event's culprit is "PROGRAM, pid N", or a device. */
bool event_is_silenced(const struct rules *rules, const char *node, const struct event *event)
{
    const char *culprit = event->texts[EVENT_CULPRIT],
               *pid = culprit ? strstr(culprit, ", pid ") : NULL;
    char *program = pid ? mem_text(culprit, (size_t)(pid - culprit)) : NULL;
    struct silence_subject subject = {.check = event->texts[EVENT_VERDICT],
                                      .texts = {[SILENCE_NODE] = node,
                                                [SILENCE_PROGRAM] = program,
                                                [SILENCE_DEVICE] = pid ? NULL : culprit},
                                      .time = event->time};
    bool is = subject.check && rules_silence(rules, &subject);
    free(program);
    return is;
}

static void remove_fault(struct event_faults *faults, size_t place)
{
    struct event_fault *fault = faults->items + place;
    check_result_free(&fault->result);
    memmove(fault, fault + 1, (--faults->count - place) * sizeof *fault);
}

void event_faults_end_boot(struct event_faults *faults, double time)
{
    for (size_t i = faults->count; i-- > 0;)
        if (faults->items[i].latest < time)
            remove_fault(faults, i);
}

static bool blames_same(struct event_fault *fault, const struct event *event)
{
    return same_text(buf_text(&fault->result.culprit), text_or(event->texts[EVENT_CULPRIT], ""));
}

static void end_faults(struct event_faults *faults, const struct event *event)
{
    if (same_text(event->texts[EVENT_KIND], "boot"))
        event_faults_end_boot(faults, event->time);
    for (size_t i = faults->count; i-- > 0;) {
        struct event_fault *fault = &faults->items[i];
        if (fault->end < event->time - brief_seconds ||
            (same_text(fault->until, event->texts[EVENT_KIND]) && blames_same(fault, event)))
            remove_fault(faults, i);
    }
}

/* Where there is no room, the oldest of the least grave goes. */
static struct event_fault *add_fault(struct event_faults *faults)
{
    size_t least = 0;
    for (size_t i = 1; i < faults->count; i++)
        if (compare_assessments(faults->items[i].result.assessment,
                                faults->items[least].result.assessment) < 0)
            least = i;
    if (faults->count == MOST_FAULTS)
        remove_fault(faults, least);
    RESIZE(faults->items, faults->count + 1);
    return &faults->items[faults->count++];
}

bool event_faults_take(struct event_faults *faults, const struct rules *rules, const char *node,
                       const struct event *event)
{
    end_faults(faults, event);
    const char *verdict = event->texts[EVENT_VERDICT];
    size_t check = verdict ? names_find(&rules->names, verdict) : NOT_FOUND;
    struct assessment assessment = event_assessment(event);
    if (check == NOT_FOUND || !is_fault(assessment))
        return false;
    bool is_silenced = event_is_silenced(rules, node, event);
    const char *until = messages_ending(&rules->messages, event->texts[EVENT_KIND], verdict);
    double end =
        assessment.action == ACTION_DRAIN || until ? INFINITY : event->time + brief_seconds;
    assessment = is_silenced ? lowered_to_info(assessment) : assessment;
    for (struct event_fault *same = faults->items; same != faults->items + faults->count; same++) {
        if (same->check == check && same->end >= event->time && blames_same(same, event) &&
            !is_reassessed(same->result.assessment, assessment)) {
            same->latest = event->time;
            same->end = fmax(same->end, end);
            return false;
        }
    }
    struct event_fault *fault = add_fault(faults);
    *fault = (struct event_fault){check,
                                  until,
                                  event->time,
                                  end,
                                  {.coverage = COVERAGE_FULL,
                                   .assessment = assessment,
                                   .since = event->time,
                                   .advice = rules->checks[check].advice}};
    buf_add_format(&fault->result.evidence, "%s%s", text_or(event->texts[EVENT_EVIDENCE], verdict),
                   is_silenced ? " (silenced)" : "");
    buf_add_text(&fault->result.culprit, text_or(event->texts[EVENT_CULPRIT], ""));
    check_result_set_job(&fault->result, event->texts[EVENT_JOB]);
    /* A copy of the result must find these ended already. */
    buf_text(&fault->result.evidence);
    buf_text(&fault->result.culprit);
    return !is_silenced;
}

/* The first of the faults that last is the cause of the others. Of brief ones the latest is news.
 */
void event_faults_show(struct event_faults *faults, double time, struct check_result *results)
{
    for (size_t i = faults->count; i-- > 0;)
        if (faults->items[i].end <= time)
            remove_fault(faults, i);
    for (size_t turn = 0; turn < 2 * faults->count; turn++) {
        bool wants_lasting = turn >= faults->count;
        const struct event_fault *fault =
            &faults->items[wants_lasting ? 2 * faults->count - 1 - turn : turn];
        if ((isinf(fault->end) != 0) == wants_lasting &&
            compare_assessments(fault->result.assessment, results[fault->check].assessment) >= 0)
            results[fault->check] = fault->result;
    }
}

void event_faults_free(struct event_faults *faults)
{
    event_faults_end_boot(faults, INFINITY);
    free(faults->items);
    *faults = (struct event_faults){0};
}
