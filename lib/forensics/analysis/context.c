#include "forensics/analysis/context.h"

#include "forensics/output/words.h"

enum { FEWEST_FLAPS = 3 };

/* Returns the service, if the finding is only that it failed for a moment, and counts the times. */
static const char *flap_of(const struct finding *finding, size_t *times)
{
    const char *service = NULL;
    *times = 0;
    for (size_t i = 0; i < finding->member_count; i++) {
        const struct detection *member = finding->members[i];
        if (is_unnamed(member) || !is_fault(member->assessment))
            continue;
        if (member->origin != BY_STATE || span_length(member->span) > 1800 ||
            (service && service != member->culprit))
            return NULL;
        service = member->culprit;
        ++*times;
    }
    return service;
}

struct flaps {
    struct names services;
    size_t *counts;
};

static bool is_no_flap(struct finding *finding, const void *context)
{
    const struct flaps *flaps = context;
    const char *service = flap_of(finding, &(size_t){0});
    return !service || flaps->counts[names_find(&flaps->services, service)] < FEWEST_FLAPS;
}

void suppress_flapping_services(struct investigation *investigation, size_t node,
                                struct finding_list *findings)
{
    struct flaps flaps = {.counts = NEW(size_t, findings->count + 1)};
    for (size_t i = 0, times; i < findings->count; i++) {
        const char *service = flap_of(&findings->items[i], &times);
        if (service)
            flaps.counts[names_add(&flaps.services, service)] += times;
    }
    struct buf prefix = {0};
    add_node_prefix(&prefix, investigation, node);
    for (size_t i = 0; i < flaps.services.count; i++)
        if (flaps.counts[i] >= FEWEST_FLAPS)
            add_line(&investigation->context,
                     "%s%s failed %zu times, each for half an hour at most.", buf_text(&prefix),
                     flaps.services.items[i], flaps.counts[i]);
    finding_list_filter(findings, is_no_flap, &flaps);
    buf_free(&prefix);
    names_free(&flaps.services);
    free(flaps.counts);
}

/* The detections of one kind that are in no finding, and the one that stands for them. */
struct group {
    size_t count, node;
    const struct detection *example;
};

enum group_kind { OF_CHECK, OF_WARM_UPS, OF_EVENTS, OF_LOAD, GROUP_KINDS };

/* Returns the name of its group among those of the kind, or NULL if it is not of that kind. */
static const char *group_name(const struct investigation *investigation,
                              const struct detection *detection, enum group_kind kind)
{
    if (detection->disposition != UNREPORTED ||
        shared_length(detection->span, investigation->options->looked) < 0)
        return NULL;
    if (kind == OF_EVENTS)
        return detection->event;
    if (kind != OF_LOAD)
        return (detection->origin == BY_CHECK || detection->origin == BY_GAP) &&
                       detection->is_warm_up == (kind == OF_WARM_UPS)
                   ? detection->verdict
                   : NULL;
    bool is_change =
        is_unnamed(detection) && detection->reason_count > 0 &&
        detection->span.start > investigation->extent.start + investigation->extent.period;
    return is_change ? "" : NULL;
}

/* The greatest stands for its group. */
static double size_of(const struct detection *detection, enum group_kind kind)
{
    return kind == OF_EVENTS ? detection->span.start
           : kind == OF_LOAD ? detection->reasons[0].effect
                             : span_length(detection->span);
}

static void add_heading(struct buf *line, enum group_kind kind, const char *name, size_t count)
{
    if (kind == OF_EVENTS && count > 1)
        buf_add_format(line, "%zu events of the kind %s, the last at", count, name);
    else if (kind == OF_EVENTS)
        buf_add_text(line, "At");
    else if (kind == OF_LOAD && count > 1)
        buf_add_format(line, "The load changed %zu other times with no fault, most clearly at",
                       count);
    else if (kind == OF_LOAD)
        buf_add_text(line, "The load changed with no fault at");
    else if (kind == OF_WARM_UPS)
        buf_add_text(line, "Info, a rise that levelled off");
    else
        buf_add_format(line, "Info, %s", name);
    if (kind <= OF_WARM_UPS && count > 1)
        buf_add_format(line, " %zu times, the longest from", count);
    else if (kind <= OF_WARM_UPS)
        buf_add_text(line, " from");
}

static void add_group_line(struct investigation *investigation, enum group_kind kind,
                           const char *name, const struct group *group)
{
    const struct extent *extent = &investigation->extent;
    struct buf line = {0};
    add_heading(&line, kind, name, group->count);
    buf_add_format(&line, " %s",
                   phrase_time(extent, group->example->span.start, extent->start).text);
    if (investigation->node_names.count > 1)
        buf_add_format(&line, " on %s", investigation->nodes[group->node].name);
    buf_add_text(&line, ": ");
    add_detection_words(&line, investigation, group->node, group->example, 1);
    add_line(&investigation->context, "%s.", buf_text(&line));
    buf_free(&line);
}

static void add_groups(struct investigation *investigation, enum group_kind kind)
{
    struct names names = {0};
    struct group *groups = NEW(struct group, 1);
    for (size_t node = 0; node < investigation->node_names.count; node++) {
        const struct detection *previous = NULL;
        FOR_EACH_DETECTION(detection, &investigation->nodes[node].detections) {
            const char *name = group_name(investigation, detection, kind);
            if (!name)
                continue;
            size_t known = names.count, number = names_add(&names, name);
            if (number == known)
                RESIZE(groups, known + 1)[number] = (struct group){0, node, detection};
            struct group *group = &groups[number];
            /* Several detectors may see one change of the load. */
            group->count +=
                kind != OF_LOAD || !previous || shared_length(previous->span, detection->span) < 0;
            previous = detection;
            if (size_of(detection, kind) >= size_of(group->example, kind))
                *group = (struct group){group->count, node, detection};
        }
    }
    for (size_t i = 0; i < names.count; i++)
        add_group_line(investigation, kind, names.items[i], &groups[i]);
    names_free(&names);
    free(groups);
}

static void add_jobs(struct investigation *investigation)
{
    struct names ids = {0};
    const struct job_span *last = NULL;
    for (size_t i = 0; i < investigation->jobs.count; i++) {
        const struct job_span *job = &investigation->jobs.items[i];
        if (may_tell_of_job(investigation->options, job->id) &&
            shared_length(job->span, (struct span){investigation->extent.start,
                                                   investigation->extent.end}) > 0) {
            names_add(&ids, job->id);
            last = job;
        }
    }
    if (ids.count == 1 && last &&
        !(investigation->findings.count > 0 && investigation->findings.items[0].job_words))
        add_line(&investigation->context, "%s %s.", last->title, text_or(last->ending, "ran"));
    else if (ids.count > 1)
        add_line(&investigation->context, "%zu jobs ran, from %s to %s.", ids.count, ids.items[0],
                 ids.items[ids.count - 1]);
    names_free(&ids);
}

void add_context(struct investigation *investigation)
{
    for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++)
        add_groups(investigation, kind);
    add_jobs(investigation);
}
