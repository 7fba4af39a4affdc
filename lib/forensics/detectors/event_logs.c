#include "forensics/detectors/event_logs.h"

#include "base/note.h"
#include "detect/check/event_faults.h"
#include "detect/events/event_rows.h"
#include "detect/events/events.h"
#include "detect/events/job_events.h"
#include "forensics/detectors/service_states.h"
#include "text/hostname.h"
#include "text/timestamp.h"

struct event_list {
    struct sink sink;
    struct investigation *investigation;
    struct event_slots slots;
    struct event *items;
    size_t count, capacity;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    (void)err;
    event_slots_bind(&((struct event_list *)sink)->slots, schema);
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct event_list *list = (struct event_list *)sink;
    (void)err;
    RESERVE(list->items, list->capacity, list->count + 1);
    struct event *event = &list->items[list->count++];
    *event = event_of_row(row, &list->slots);
    for (size_t i = 0; i < EVENT_TEXTS; i++)
        event->texts[i] = investigation_text(list->investigation, event->texts[i]);
    return 0;
}

size_t find_host(const struct investigation *investigation, size_t count, const char *host)
{
    size_t node = names_find(&investigation->node_names, host);
    for (size_t i = 0; i < count && node == NOT_FOUND; i++) {
        if (name_one_host(investigation->nodes[i].name, host))
            node = i;
    }
    return node;
}

static bool is_nameless(const char *host)
{
    return !*host || name_one_host(host, "localhost");
}

/* Returns the only host of the events, if there is one node of samples and either has no real name.
 * The user gave the two together, so they are one machine. */
static const char *lone_host(const struct event_list *list)
{
    const struct investigation *investigation = list->investigation;
    const char *host = NULL;
    for (const struct event *event = list->items; event != list->items + list->count; event++) {
        if (host && event->texts[EVENT_NODE] && !same_text(host, event->texts[EVENT_NODE]))
            return NULL;
        host = text_or(host, event->texts[EVENT_NODE]);
    }
    return host && investigation->node_names.count == 1 &&
                   (is_nameless(host) || is_nameless(investigation->nodes[0].name)) &&
                   find_host(investigation, 1, host) == NOT_FOUND
               ? host
               : NULL;
}

static void take_job(struct investigation *investigation, size_t node, const struct event *event)
{
    const char *id = event->texts[EVENT_JOB], *words = text_or(event->texts[EVENT_EVIDENCE], "");
    struct job_span *job = job_list_find(&investigation->jobs, node, id);
    if (!job || job->ending)
        job = investigation_add_job(investigation, node, id, (struct span){event->time, INFINITY});
    if (same_text(event->texts[EVENT_KIND], "job-start")) {
        char *title = mem_text(words, job_title_length(words));
        job->title = text_or(investigation_text(investigation, title), job->title);
        job->user = job_title_user(job->title);
        job->span.start = event->time;
        free(title);
    } else {
        size_t length = strlen(job->title);
        job->ending =
            strncmp(words, job->title, length) == 0 && words[length] ? words + length + 1 : "ended";
        job->span.end = event->time;
        struct assessment assessment = event_assessment(event);
        job->fate = !is_fault(assessment)                                         ? JOB_NOT_FAILED
                    : assessment.scope == SCOPE_NODE                              ? JOB_LOST_NODE
                    : job_was_killed(words) || assessment.action == ACTION_NOTIFY ? JOB_KILLED
                                                                                  : JOB_FAILED;
    }
}

static void take_state(struct service_states *states, size_t node, const struct event *event)
{
    service_states_take(
        states, &(struct state_change){.node = node,
                                       .service = text_or(event->texts[EVENT_CULPRIT], "the host"),
                                       .state = state_of_severity(event_assessment(event).severity),
                                       .time = event->time,
                                       .evidence = event->texts[EVENT_EVIDENCE]});
}

static void add_event_detection(struct investigation *investigation, size_t node,
                                const struct event *event)
{
    const char *verdict = event->texts[EVENT_VERDICT];
    struct assessment assessment = event_assessment(event);
    if ((!verdict && assessment.severity < SEVERITY_CRITICAL) ||
        event_is_silenced(&investigation->rules, investigation->nodes[node].name, event))
        assessment = lowered_to_info(assessment);
    struct detection detection = {.origin = BY_EVENT,
                                  .assessment = assessment,
                                  .span = {event->time, event->time},
                                  .verdict = text_or(verdict, VERDICT_ANOMALOUS),
                                  .evidence = event->texts[EVENT_EVIDENCE],
                                  .culprit = event->texts[EVENT_CULPRIT],
                                  .event = event->texts[EVENT_KIND],
                                  .job = event->texts[EVENT_JOB],
                                  .confidence = severity_confidence(assessment.severity),
                                  .is_instant = true};
    const struct trace *trace = trace_of(investigation, node);
    char *undated = NULL;
    if (isnan(event->time) || (trace->count && is_date(trace->times[0]) && !is_date(event->time))) {
        detection.span = trace->count ? trace_span(trace) : (struct span){0, 0};
        detection.is_standing = true;
        detection.evidence = undated = mem_format("%s, at a time that only --boot can tell",
                                                  text_or(detection.evidence, detection.event));
    }
    investigation_cover(investigation, detection.span);
    investigation_add_detection(investigation, node, detection);
    free(undated);
}

/* A server that a node has lost stays so until the node says that it is back. */
static void end_outages(struct investigation *investigation, size_t node, const struct event *event)
{
    enum { MOST_COMPARED = 64 };
    const struct detection_list *list = &investigation->nodes[node].detections;
    for (size_t back = 1; back <= min_size(list->count, MOST_COMPARED); back++) {
        struct detection *open = &list->items[list->count - back];
        if (open->origin == BY_EVENT && open->span.start == open->span.end &&
            open->span.end < event->time && open->culprit == event->texts[EVENT_CULPRIT] &&
            same_text(messages_ending(&investigation->rules.messages, open->event, open->verdict),
                      event->texts[EVENT_KIND]))
            open->span.end = event->time;
    }
}

static void take_event(struct service_states *states, size_t node, const struct event *event)
{
    const char *kind = event->texts[EVENT_KIND];
    bool is_notable = is_fault(event_assessment(event));
    if (glob_matches("job-*", kind) && event->texts[EVENT_JOB] && !isnan(event->time))
        take_job(states->investigation, node, event);
    if (glob_matches("*-state", kind))
        take_state(states, node, event);
    else if (is_notable || same_text(kind, "downtime") || same_text(kind, "machine-check"))
        add_event_detection(states->investigation, node, event);
    else if (event_assessment(event).scope == SCOPE_SHARED)
        end_outages(states->investigation, node, event);
}

/* syslog and kern.log both have the kernel's lines, with stamps that may be a second apart. */
static bool is_copy(const struct event_list *list, const struct event *event)
{
    enum { MOST_COMPARED = 16 };
    for (size_t back = 1; back <= min_size(MOST_COMPARED, (size_t)(event - list->items)); back++)
        if (event->time - (event - back)->time <= 1 &&
            memcmp(event->texts, (event - back)->texts, sizeof event->texts) == 0)
            return !glob_matches("*-state", event->texts[EVENT_KIND]);
    return false;
}

static void take_events(struct investigation *investigation, const struct event_list *list)
{
    size_t sampled = investigation->node_names.count, left_out = 0;
    const char *alias = lone_host(list);
    if (alias && *investigation->nodes[0].name)
        add_line(&investigation->remarks, "The events of %s are taken for those of %s.", alias,
                 investigation->nodes[0].name);
    else if (alias)
        investigation->nodes[0].name = alias;
    struct service_states states = {.investigation = investigation};
    struct span span = {NAN, NAN};
    for (const struct event *event = list->items; event != list->items + list->count; event++) {
        const char *host = event->texts[EVENT_NODE];
        size_t node = sampled == 0                       ? investigation_node(investigation, host)
                      : alias || (!host && sampled == 1) ? 0
                      : host                             ? find_host(investigation, sampled, host)
                                                         : NOT_FOUND;
        left_out += node == NOT_FOUND;
        if (node != NOT_FOUND && !is_copy(list, event))
            take_event(&states, node, event);
        span = (struct span){fmin(span.start, event->time), fmax(span.end, event->time)};
    }
    if (sampled == 0)
        investigation_cover(investigation, span);
    service_states_close(&states, fmax(span.end, investigation->extent.end));
    if (left_out > 0 && left_out == list->count)
        add_line(&investigation->remarks,
                 "None of the %zu event%s names a node of the samples; "
                 "--set node=NAME names theirs.",
                 left_out, plural(left_out));
    else if (left_out > 0)
        add_line(&investigation->remarks, "Left out %zu event%s of other nodes.", left_out,
                 plural(left_out));
}

int read_events(struct investigation *investigation, const struct log_set *logs, struct error *err)
{
    struct text_list paths = {0};
    log_set_list_events(logs, &paths);
    investigation->has_event_logs = paths.count > 0;
    if (paths.count == 0)
        return 0;
    struct event_list list = {.sink = {.header = take_header, .row = take_row},
                              .investigation = investigation};
    struct log_extent extent = {.span = {NAN, NAN}};
    struct events_options options = {
        .paths = &paths,
        .settings = &(struct text_list){0},
        .reading = {&investigation->rules.messages, NULL, {investigation->options->boot, NAN}},
        .sort = true,
        .extent = &extent};
    struct filter_options of_nodes = {0};
    if (investigation->node_names.count == 0)
        of_nodes = node_filter(investigation->options);
    struct sink *filter = filter_new(&of_nodes, &list.sink, err);
    int status = filter ? events_run(&options, filter, err) : -1;
    if (status == 0 && list.count + investigation->node_names.count == 0) {
        investigation_cover(investigation, extent.span);
        for (size_t i = 0; i < extent.hosts.count && of_nodes.conditions.count == 0; i++)
            investigation_node(investigation, extent.hosts.items[i]);
    } else if (status == 0) {
        take_events(investigation, &list);
    }
    names_free(&extent.hosts);
    sink_free(filter);
    free(of_nodes.conditions.items);
    free(list.items);
    free(paths.items);
    return status;
}
