#include "forensics/job/outcome.h"

#include <ctype.h>

#include "base/quantile.h"
#include "detect/events/job_events.h"
#include "forensics/fleet/causes.h"
#include "forensics/job/privacy.h"
#include "format/sacct.h"
#include "frame/evidence.h"
#include "text/units.h"

const char *const party_names[] = {"none", "job", "node", "neighbour", "shared", "unknown"};

/* Slurm gives a node up, and MPI a rank, within this time of its failure. */
static const double last_moments = 900;
/* A fault slowed the job if it held for this share of its time. */
static const double least_slowing = 0.05;
/* A node is odd if its use is this share of its size from the others'. */
static const double least_oddness = 0.15;

static bool is_among(const char *verdict, const char *const *verdicts)
{
    return text_index(verdicts, verdict) != NOT_FOUND;
}

/* With no process to tell by, a fault is a neighbour's if it keeps other hours than the job. */
static bool keeps_other_hours(const struct investigation *investigation,
                              const struct finding *finding)
{
    struct span own = span_on_node(investigation, finding->node), fault = finding->span;
    double slack = 2 * node_tolerance(investigation, finding->node);
    if (fault.start < own.start - slack && shared_length(fault, own) > slack)
        return true;
    struct timed_jobs near = jobs_near(&investigation->jobs, finding->node, fault);
    for (const struct timed_job *at = near.first; at < near.end; at++) {
        struct span other = at->job->span;
        bool starts_it =
                 other.start > own.start + slack && fabs(other.start - fault.start) <= slack,
             ends_it = other.start < own.end - slack && fabs(other.end - own.end) > slack &&
                       fabs(other.end - fault.end) <= slack;
        if (!may_tell_of_job(investigation->options, at->job->id) && (starts_it || ends_it) &&
            shared_length(other, own) > slack)
            return true;
    }
    return false;
}

enum party party_of(const struct investigation *investigation, const struct finding *finding)
{
    static const char *const of_job_alone[] = {"idle-job", "hung-job", "job-limit", "job-crash",
                                               NULL};
    const struct job_record *job = investigation->options->job;
    const struct detection *lead = finding->lead;
    if (finding->assessment.scope == SCOPE_SHARED || (finding->together && is_symptom(finding)))
        return PARTY_SHARED;
    if (finding->assessment.scope == SCOPE_NODE)
        return PARTY_NODE;
    if (same_text(lead->program, ANOTHER_JOB) || same_text(lead->program, OUTSIDER) ||
        same_text(finding->verdict, "leftover-process"))
        return PARTY_NEIGHBOUR;
    if (lead->job || is_among(finding->verdict, of_job_alone) ||
        (lead->program && !same_text(lead->program, SOME_PROCESS)))
        return PARTY_JOB;
    if (keeps_other_hours(investigation, finding))
        return PARTY_NEIGHBOUR;
    if (!shares_node(investigation, finding->node, finding->span))
        return finding->assessment.scope == SCOPE_JOB ? PARTY_JOB : PARTY_UNKNOWN;
    if (subsystem_of(lead) != SUBSYSTEM_MEMORY || isnan(job->peak_memory + job->memory))
        return PARTY_UNKNOWN;
    return job->peak_memory < 0.9 * job->memory ? PARTY_NEIGHBOUR : PARTY_JOB;
}

static bool has_failed(const struct job_record *job)
{
    return job_has_state(job, "FAILED") || job_has_state(job, "NODE_FAIL") ||
           job_has_state(job, "BOOT_FAIL") || job_has_state(job, "OUT_OF_MEMORY");
}

static bool has_lost_node(const struct job_record *job)
{
    return job_has_state(job, "NODE_FAIL") || job_has_state(job, "BOOT_FAIL");
}

static bool stops_work(const struct finding *finding)
{
    static const char *const verdicts[] = {"hung-io",  "mount-lost", "job-crash",
                                           "oom-kill", "hung-job",   NULL};
    return is_among(finding->verdict, verdicts) || is_outage(finding) ||
           finding->assessment.severity == SEVERITY_CRITICAL;
}

/* Returns how well the finding accounts for the job's end; 0 for not at all. A fault from outside
 * comes before the crash that it leads to. */
static double claim_to_end(const struct investigation *investigation, const struct finding *finding)
{
    const struct job_record *job = investigation->options->job;
    enum party party = party_of(investigation, finding);
    bool is_outside = party == PARTY_NODE || party == PARTY_SHARED,
         is_of_memory = subsystem_of(finding->lead) == SUBSYSTEM_MEMORY;
    double slack = has_lost_node(job) ? last_moments
                                      : fmax(2 * node_tolerance(investigation, finding->node), 120);
    bool is_last =
        finding->span.end >= job->span.end - slack || finding->assessment.action == ACTION_DRAIN;
    if (!is_last || !stops_work(finding) || (has_lost_node(job) && !is_outside) ||
        (job_has_state(job, "OUT_OF_MEMORY") && !is_of_memory) ||
        (verdict_lacks_data(finding->verdict) && !has_lost_node(job)) ||
        (party == PARTY_NEIGHBOUR && !is_of_memory))
        return 0;
    return 1 + (is_outside ? 4 : 0) + 2 * (party == PARTY_SHARED) + !is_symptom(finding);
}

/* Returns the share of the job's time that the finding took, and more if it is no mere symptom. A
 * job that a fault has hung waits for the rest of its time. */
static double claim_to_slow(const struct investigation *investigation,
                            const struct finding *finding, double seconds)
{
    static const char *const harmless[] = {"memory-leak", "process-leak", "fd-leak", "disk-filling",
                                           "job-crash",   "oom-kill",     NULL};
    const struct job_record *job = investigation->options->job;
    struct span fault = finding->span, own = {job->span.start, job->span.start + seconds};
    enum party party = party_of(investigation, finding);
    if (job_has_state(job, "TIMEOUT") && finding->assessment.action == ACTION_DRAIN)
        fault.end = INFINITY;
    double share = shared_length(fault, own) / seconds;
    if (!(share >= least_slowing) || is_among(finding->verdict, harmless) ||
        verdict_lacks_data(finding->verdict))
        return 0;
    return share + 2 * !is_symptom(finding) +
           4 * (party != PARTY_JOB && party != PARTY_UNKNOWN && finding->lead->origin != BY_PEERS);
}

static const struct finding *find_cause(const struct investigation *investigation, double seconds)
{
    const struct job_record *job = investigation->options->job;
    const struct finding_list *all = &investigation->findings;
    const struct finding *best = NULL;
    double most = 0;
    for (const struct finding *finding = all->items; finding < all->items + all->count; finding++) {
        if (!is_harm(finding->lead) || same_text(finding->lead->event, "job-end"))
            continue;
        double claim = has_failed(job) ? claim_to_end(investigation, finding)
                                       : claim_to_slow(investigation, finding, seconds);
        if (claim > most)
            most = claim, best = finding;
    }
    return best;
}

static size_t find_odd_use(const struct job_usage *usage, enum resource resource)
{
    double *means = NEW(double, usage->count + 1), furthest[2] = {0};
    size_t count = 0, odd = NOT_FOUND;
    for (size_t i = 0; i < usage->count; i++)
        count += !isnan(means[count] = usage_mean(&usage->nodes[i], resource));
    double usual = median(means, count, MEDIAN_MEAN);
    for (const struct node_usage *own = usage->nodes;
         count > 2 && own < usage->nodes + usage->count; own++) {
        double size = resource == CORES    ? own->cores
                      : resource == MEMORY ? own->memory
                                           : __builtin_popcountll(own->held_gpus),
               distance = fabs(usage_mean(own, resource) - usual) / size;
        if (distance > furthest[0])
            furthest[1] = furthest[0], furthest[0] = distance, odd = own->node;
        else
            furthest[1] = fmax(furthest[1], distance);
    }
    free(means);
    return furthest[0] > fmax(least_oddness, 2 * furthest[1]) ? odd : NOT_FOUND;
}

static size_t find_odd_node(const struct investigation *investigation, const struct finding *cause)
{
    if (investigation->options->job->nodes.count < 2)
        return NOT_FOUND;
    size_t alike = 0, odd = NOT_FOUND;
    for (size_t i = 0; cause && i < investigation->findings.count; i++)
        alike += investigation->findings.items[i].verdict == cause->verdict &&
                 investigation->findings.items[i].node != cause->node;
    if (cause && alike == 0)
        return cause->node;
    for (enum resource i = 0; i < RESOURCES && odd == NOT_FOUND; i++)
        odd = find_odd_use(&investigation->usage, i);
    return odd;
}

static void add_ending(struct buf *to, const struct job_record *job, double seconds)
{
    if (job->programs.count > 0)
        buf_add_format(to, "The command %s ", text_or(job->name, ""));
    else
        buf_add_format(to, "Job %s %s%s%s", job->shown_id, job->name ? "(" : "",
                       text_or(job->name, ""), job->name ? ") " : "");
    bool has_ended = is_accounted(job) && !isnan(job->span.end);
    buf_add_format(to, "%s %s ",
                   has_ended           ? job_ending_words(job->state)
                   : is_accounted(job) ? "has run"
                                       : "ran",
                   has_ended ? "after" : "for");
    add_rounded_duration(to, seconds);
    int signal = job_has_state(job, "FAILED") ? sacct_signal(job->exit_code) : 0;
    if (signal)
        buf_add_format(to, ", killed by signal %d (%s)", signal, strsignal(signal));
    else if (job_has_state(job, "FAILED") && job->exit_code)
        buf_add_format(to, ", with exit code %.*s", (int)strcspn(job->exit_code, ":"),
                       job->exit_code);
}

/* "The kernel" and "A GPU" go on in lower case, while "TCP" and a program's name stay. */
static void add_clause(struct buf *to, const char *text, const char *culprit)
{
    size_t at = to->length;
    bool is_name = culprit && strncmp(text, culprit, strcspn(culprit, ",")) == 0;
    buf_add_text(to, text);
    if (!is_name && *text && (islower((unsigned char)text[1]) || text[1] == ' '))
        to->data[at] = (char)tolower((unsigned char)text[0]);
}

static void add_finding(struct buf *to, const struct investigation *investigation,
                        const struct finding *finding)
{
    const char *node = investigation->nodes[finding->node].name, *gist = finding->verdict;
    for (size_t i = finding->narrative_length; i-- > 0;)
        gist = finding->narrative[i].tells_lead ? finding->narrative[i].text : gist;
    if (finding->together && (is_outage(finding) || is_symptom(finding))) {
        buf_add_text(to, finding->together);
        return;
    }
    if (finding->lead->origin == BY_PEERS) {
        buf_add_format(to, "%s was unlike its other nodes", node);
        return;
    }
    if (*node && investigation->options->job->programs.count == 0)
        buf_add_format(to, "on %s, ", node);
    add_clause(to, gist, finding->culprit);
}

static bool was_watched(const struct investigation *investigation)
{
    return investigation->usage.count > 0;
}

/* Where no finding tells, the state and the use do. Returns whose doing it was. */
static enum party add_reason_of_state(struct buf *to, const struct investigation *investigation,
                                      const struct job_efficiency *use)
{
    const struct job_record *job = investigation->options->job;
    if (has_lost_node(job)) {
        buf_add_format(to, ": Slurm gave up %s, and the logs do not tell why",
                       text_or(job->failed_node,
                               job->nodes.count == 1 ? job->nodes.items[0] : "one of its nodes"));
        return PARTY_NODE;
    }
    if (job_has_state(job, "OUT_OF_MEMORY")) {
        buf_add_text(to, ": it needed more than it had asked for");
        return PARTY_JOB;
    }
    if (job->programs.count > 0 && !was_watched(investigation))
        return job_has_state(job, "FAILED") ? PARTY_JOB : PARTY_NONE;
    if (job_has_state(job, "FAILED")) {
        buf_add_text(to, was_watched(investigation)
                             ? ", and no fault that was checked accounts for that"
                             : ", and there are no samples of its nodes");
        return was_watched(investigation) ? PARTY_JOB : PARTY_UNKNOWN;
    }
    size_t before = to->length;
    buf_add_text(to, job_has_state(job, "TIMEOUT") ? ": it used only " : ", but used only ");
    if (add_waste(to, use))
        return PARTY_JOB;
    to->length = before;
    if (!was_watched(investigation)) {
        buf_add_text(to, "; there are no samples of its nodes to check");
        return job_has_state(job, "TIMEOUT") ? PARTY_UNKNOWN : PARTY_NONE;
    }
    buf_add_text(to, job_has_state(job, "TIMEOUT")
                         ? ", and no fault slowed it, so it needs more time"
                         : ", and no fault slowed it");
    return job_has_state(job, "TIMEOUT") ? PARTY_JOB : PARTY_NONE;
}

struct job_outcome judge_job(const struct investigation *investigation)
{
    static const char *const blames[] = {
        [PARTY_NONE] = ".",
        [PARTY_JOB] = "; the cause was the job itself.",
        [PARTY_NODE] = "; the cause was a node, and not the job.",
        [PARTY_NEIGHBOUR] = "; the cause was a neighbour on the node, and not the job.",
        [PARTY_SHARED] = "; the cause was a shared service, and not the job.",
        [PARTY_UNKNOWN] = "; the logs do not tell whose doing that was."};
    const struct job_record *job = investigation->options->job;
    struct job_outcome outcome = {.use = job_efficiency(investigation)};
    struct buf text = {0};
    add_ending(&text, job, outcome.use.seconds);
    outcome.cause = find_cause(investigation, outcome.use.seconds);
    if (outcome.cause) {
        outcome.party = party_of(investigation, outcome.cause);
        buf_add_text(
            &text, has_failed(job) || job_has_state(job, "TIMEOUT") ? ": " : ", but was slowed: ");
        add_finding(&text, investigation, outcome.cause);
    } else {
        outcome.party = add_reason_of_state(&text, investigation, &outcome.use);
    }
    bool is_only_odd = outcome.cause && outcome.cause->lead->origin == BY_PEERS;
    buf_add_text(&text, is_only_odd
                            ? "; the cause was that node, unless the job gives it other work."
                            : blames[outcome.party]);
    outcome.sentence = buf_text(&text);
    outcome.odd_node = find_odd_node(investigation, outcome.cause);
    outcome.ran_its_course = outcome.party <= PARTY_JOB && !job_has_state(job, "FAILED") &&
                             !(outcome.cause && is_symptom(outcome.cause) &&
                               !same_text(outcome.cause->verdict, "idle-job"));
    return outcome;
}
