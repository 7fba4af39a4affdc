#include "forensics/detectors/related_events.h"

#include "base/sort.h"

enum { FEWEST_NODES = 3 };

/* The other ranks are ended within the first, and Slurm gives a node up within the second. */
static const double teardown = 90, node_timeout = 900;
/* Each client notices a server's loss at its own next request. */
static const double client_spread = 300;

static bool is_crash(const struct detection *detection)
{
    return same_text(detection->event, "segfault") || same_text(detection->event, "trap");
}

const struct job_span *job_ended_by(const struct investigation *investigation, size_t node,
                                    const struct detection *event)
{
    struct span after = {event->span.start - 2, event->span.start + teardown};
    struct timed_jobs near = jobs_near(&investigation->jobs, node, after);
    for (const struct timed_job *at = near.first; at < near.end; at++)
        if ((at->job->fate == JOB_FAILED || at->job->fate == JOB_KILLED) &&
            at->job->span.start <= event->span.start && at->job->span.end >= after.start &&
            at->job->span.end <= after.end && (!event->job || event->job == at->job->id))
            return at->job;
    return NULL;
}

static void find_crashes(struct investigation *investigation, size_t node)
{
    FOR_EACH_DETECTION(event, &investigation->nodes[node].detections) {
        const struct job_span *job =
            is_crash(event) ? job_ended_by(investigation, node, event) : NULL;
        if (!job)
            continue;
        event->verdict = investigation_text(investigation, VERDICT_JOB_CRASH);
        event->assessment = (struct assessment){SEVERITY_WARNING, SCOPE_JOB, ACTION_NOTIFY};
        event->confidence = severity_confidence(SEVERITY_WARNING);
        event->advice = "the job's output, and a core dump or a run under a debugger";
    }
}

static bool has_failure_at(const struct investigation *investigation, size_t node, double end)
{
    struct span before = {end - node_timeout, end + node_tolerance(investigation, node)};
    FOR_EACH_DETECTION(detection, &investigation->nodes[node].detections)
        if (is_harm(detection) && !same_text(detection->event, "job-end") &&
            detection->assessment.scope != SCOPE_JOB &&
            (detection->origin == BY_GAP || is_failure(detection)) &&
            shared_length(detection->span, before) >= 0)
            return true;
    return false;
}

static void clear_bystanders(struct investigation *investigation)
{
    struct names explained = {0};
    for (size_t i = 0; i < investigation->jobs.count; i++) {
        const struct job_span *job = &investigation->jobs.items[i];
        if (job->fate == JOB_LOST_NODE && has_failure_at(investigation, job->node, job->span.end))
            names_add(&explained, job->id);
    }
    for (size_t node = 0; node < investigation->node_names.count && explained.count; node++)
        FOR_EACH_DETECTION(event, &investigation->nodes[node].detections)
            if (same_text(event->event, "job-end") && event->job &&
                event->assessment.scope == SCOPE_NODE &&
                names_find(&explained, event->job) != NOT_FOUND)
                event->assessment = lowered_to_info(event->assessment);
    names_free(&explained);
}

struct loss {
    struct detection *event;
    size_t node;
};

static int by_time(const void *left, const void *right)
{
    const struct loss *a = left, *b = right;
    return compare_doubles(&a->event->span.start, &b->event->span.start) ?: ORDER(a->node, b->node);
}

static bool are_of_several_nodes(const struct loss *first, const struct loss *end)
{
    size_t nodes[FEWEST_NODES], count = 0;
    for (; first < end && count < FEWEST_NODES; first++) {
        size_t at = 0;
        while (at < count && nodes[at] != first->node)
            at++;
        if (at == count)
            nodes[count++] = first->node;
    }
    return count == FEWEST_NODES;
}

/* One client that loses a server for a moment is common. */
static void find_server_outages(struct investigation *investigation)
{
    struct loss *losses = NULL;
    size_t count = 0, capacity = 0;
    for (size_t node = 0; node < investigation->node_names.count; node++)
        FOR_EACH_DETECTION(event, &investigation->nodes[node].detections)
            if (same_text(event->event, "fs-unreachable") &&
                same_text(event->verdict, VERDICT_ANOMALOUS) && !is_fault(event->assessment))
                RESERVE(losses, capacity, count + 1)[count] = (struct loss){event, node}, count++;
    if (count > 1)
        qsort(losses, count, sizeof *losses, by_time);
    for (size_t first = 0, end = 0, raised = 0; first < count; first++) {
        while (end < count &&
               losses[end].event->span.start <= losses[first].event->span.start + client_spread)
            end++;
        if (!are_of_several_nodes(losses + first, losses + end))
            continue;
        for (raised = max_size(raised, first); raised < end; raised++) {
            struct detection *event = losses[raised].event;
            event->verdict = investigation_text(investigation, "hung-io");
            event->check = rules_find_check(&investigation->rules, event->verdict);
            event->assessment = (struct assessment){SEVERITY_WARNING, SCOPE_SHARED, ACTION_NOTIFY};
        }
    }
    free(losses);
}

void relate_events(struct investigation *investigation)
{
    for (size_t node = 0; node < investigation->node_names.count; node++)
        find_crashes(investigation, node);
    clear_bystanders(investigation);
    find_server_outages(investigation);
}
