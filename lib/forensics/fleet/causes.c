#include "forensics/fleet/causes.h"

#include "base/sort.h"
#include "forensics/fleet/chance.h"
#include "frame/evidence.h"

/* A job's other ranks, and a server's clients, show a fault within this time of its end. */
static const double aftermath = 600;
/* The chance, in a whole log, of joining findings of one kind that only happened to coincide. */
static const double false_bursts = 0.02;
/* Findings of different kinds are joined only if a stray one falls among them this rarely. */
static const double most_strays = 0.05;

struct timed {
    size_t kind, finding;
    double time;
};

struct search {
    const struct investigation *investigation;
    const struct finding *findings;
    size_t count;
    struct causes causes;
    struct timed *sorted; /* by kind, then by time */
    size_t *marks, mark;  /* of the sets that a count has met */
};

size_t cause_of(struct causes *causes, size_t finding)
{
    size_t *parents = causes->parents;
    while (parents[finding] != finding)
        finding = parents[finding] = parents[parents[finding]];
    return finding;
}

static void join(struct search *search, size_t a, size_t b, enum bond bond)
{
    struct causes *causes = &search->causes;
    a = cause_of(causes, a), b = cause_of(causes, b);
    size_t first = min_size(a, b);
    causes->bonds[first] = max_size(bond, max_size(causes->bonds[a], causes->bonds[b]));
    causes->parents[max_size(a, b)] = first;
}

bool is_outage(const struct finding *finding)
{
    return same_text(finding->verdict, "reboot") || verdict_lacks_data(finding->verdict);
}

bool is_symptom(const struct finding *finding)
{
    static const char *const verdicts[] = {"idle-job", "hung-job", "io-saturation", NULL};
    return text_index(verdicts, finding->verdict) != NOT_FOUND ||
           (same_text(finding->verdict, VERDICT_ANOMALOUS) && !finding->culprit &&
            finding->assessment.severity < SEVERITY_CRITICAL);
}

static enum subsystem subsystem_named(const struct search *search, const struct finding *finding)
{
    const struct check *check = rules_find_check(&search->investigation->rules, finding->verdict);
    return check ? check->subsystem : SUBSYSTEM_NONE;
}

static double tolerance_of(const struct search *search, size_t finding)
{
    return fmax(node_tolerance(search->investigation, search->findings[finding].node), 60);
}

static int by_kind_and_time(const void *left, const void *right)
{
    const struct timed *a = left, *b = right;
    return ORDER(a->kind, b->kind) ?: compare_doubles(&a->time, &b->time) ?: ORDER(a->finding, b->finding);
}

/* Names the kind of a finding, or leaves the name empty to pass it over. */
typedef void name_kind(const struct search *search, const struct finding *finding,
                       struct buf *name);
/* Takes the findings of one kind. */
typedef void join_kind(struct search *search, const struct timed *first, const struct timed *end);

static void join_each_kind(struct search *search, name_kind *name, bool by_end, join_kind *joins)
{
    struct names kinds = {0};
    struct buf key = {0};
    size_t count = 0;
    for (size_t i = 0; i < search->count; i++) {
        const struct finding *finding = &search->findings[i];
        key.length = 0;
        name(search, finding, &key);
        if (key.length > 0 && !finding->is_asked_for)
            search->sorted[count++] =
                (struct timed){names_add(&kinds, buf_text(&key)), i,
                               by_end ? finding->span.end : finding->span.start};
    }
    qsort(search->sorted, count, sizeof *search->sorted, by_kind_and_time);
    for (const struct timed *first = search->sorted, *end = first; first < search->sorted + count;
         first = end) {
        while (end < search->sorted + count && end->kind == first->kind)
            end++;
        joins(search, first, end);
    }
    names_free(&kinds);
    buf_free(&key);
}

/* A leak on some of a job's nodes and the kill on another are one fault. A fault that was found
 * twice on one node was already judged to be two. */
static void name_job_fault(const struct search *search, const struct finding *finding,
                           struct buf *name)
{
    if (finding->job &&
        (finding->assessment.scope == SCOPE_JOB || is_symptom(finding) ||
         finding->assessment.scope == SCOPE_UNSTATED || same_text(finding->lead->event, "job-end")))
        buf_add_format(name, "%s\n%s", finding->job,
                       subsystem_named(search, finding) == SUBSYSTEM_MEMORY ? ""
                                                                            : finding->verdict);
}

static void join_overlapping(struct search *search, const struct timed *first,
                             const struct timed *end, enum bond bond)
{
    const struct timed *latest = first;
    for (const struct timed *at = first + 1; at < end; at++) {
        const struct finding *own = &search->findings[at->finding],
                             *before = &search->findings[latest->finding];
        if (at->time <= before->span.end + aftermath && own->node != before->node)
            join(search, latest->finding, at->finding, bond);
        if (own->span.end >= before->span.end)
            latest = at;
    }
}

static void join_job_fault(struct search *search, const struct timed *first,
                           const struct timed *end)
{
    join_overlapping(search, first, end, BOND_JOB);
}

static bool is_server_fault(const struct search *search, const struct finding *finding)
{
    return finding->assessment.scope == SCOPE_SHARED &&
           subsystem_named(search, finding) == SUBSYSTEM_STORAGE;
}

/* A hang is known by its server in the kernel's log, and by its mount in the samples. */
static void name_server_fault(const struct search *search, const struct finding *finding,
                              struct buf *name)
{
    if (is_server_fault(search, finding))
        buf_add_format(name, "%s\n%s", finding->verdict,
                       same_text(finding->verdict, "hung-io") ? "" : text_or(finding->culprit, ""));
}

static void join_server_fault(struct search *search, const struct timed *first,
                              const struct timed *end)
{
    join_overlapping(search, first, end, BOND_SERVER);
}

/* The latest cause that holds, or has just ended, takes the symptoms that start meanwhile. The list
 * is walked both ways, as a symptom may be seen a little before its cause. */
static void join_symptoms(struct search *search, const struct timed *first, const struct timed *end,
                          bool (*follows)(const struct finding *), enum bond bond)
{
    for (int step = 1; step >= -1; step -= 2) {
        const struct finding *cause = NULL;
        for (ptrdiff_t i = step > 0 ? 0 : end - first - 1; i >= 0 && i < end - first; i += step) {
            const struct finding *own = &search->findings[first[i].finding];
            if (!follows(own))
                cause = cause && step > 0 && cause->span.end > own->span.end ? cause : own;
            else if (cause && own->span.start >= cause->span.start - aftermath / 2 &&
                     own->span.start <= cause->span.end + tolerance_of(search, first[i].finding) &&
                     (bond == BOND_JOB ? own->node != cause->node
                                       : own->span.end <= cause->span.end + aftermath))
                join(search, (size_t)(cause - search->findings), first[i].finding, bond);
        }
    }
}

static bool is_waiting(const struct finding *finding)
{
    return is_symptom(finding) ||
           (same_text(finding->verdict, "hung-io") && finding->assessment.scope != SCOPE_SHARED);
}

static void name_server_symptom(const struct search *search, const struct finding *finding,
                                struct buf *name)
{
    (void)search;
    if (is_symptom(finding) || same_text(finding->verdict, "hung-io"))
        buf_add_text(name, "any");
}

/* One node's trouble with a server explains nothing on the others. */
static void join_server_symptoms(struct search *search, const struct timed *first,
                                 const struct timed *end)
{
    struct timed *kept = search->sorted;
    for (const struct timed *at = first; at < end; at++)
        if (is_waiting(&search->findings[at->finding]) ||
            search->causes.bonds[cause_of(&search->causes, at->finding)] == BOND_SERVER)
            *kept++ = *at;
    join_symptoms(search, search->sorted, kept, is_waiting, BOND_SERVER);
}

/* What a wider cause already explains is not also the job's. */
static void name_job(const struct search *search, const struct finding *finding, struct buf *name)
{
    struct causes causes = search->causes;
    if (finding->job &&
        (!is_symptom(finding) ||
         causes.bonds[cause_of(&causes, (size_t)(finding - search->findings))] <= BOND_JOB))
        buf_add_text(name, finding->job);
}

static void join_job_symptoms(struct search *search, const struct timed *first,
                              const struct timed *end)
{
    join_symptoms(search, first, end, is_symptom, BOND_JOB);
}

static size_t count_sets(struct search *search, const struct timed *first, const struct timed *end)
{
    size_t count = 0;
    search->mark++;
    for (; first < end; first++) {
        size_t *mark = &search->marks[cause_of(&search->causes, first->finding)];
        count += *mark != search->mark;
        *mark = search->mark;
    }
    return count;
}

/* Joins the findings that come closer together than chance would bring them. With `is_mixed`, each
 * finding counts; else each set does, so that one job's many nodes are no coincidence. */
static void join_bursts(struct search *search, const struct timed *first, const struct timed *end,
                        enum bond bond, bool is_mixed)
{
    const struct extent *extent = &search->investigation->extent;
    size_t sets = count_sets(search, first, end);
    const struct timed *joined = NULL; /* the last of the latest burst */
    for (const struct timed *from = first, *to; from < end;
         from = joined == to - 1 ? to : from + 1) {
        double window = tolerance_of(search, from->finding);
        bool has_other_node = false;
        for (to = from + 1; to < end && to->time <= from->time + window; to++)
            has_other_node |=
                search->findings[to->finding].node != search->findings[from->finding].node;
        size_t own = count_sets(search, from, to), count = is_mixed ? (size_t)(to - from) : own;
        double strays = (double)(sets - own + 1) * window / (extent->end - extent->start);
        bool goes_on = joined && from->time <= joined->time + window && strays < most_strays;
        bool is_burst = has_other_node && own > 1 && (!is_mixed || strays < most_strays) &&
                        chance_of_at_least(count - 1, strays) * (double)sets < false_bursts;
        if (!is_burst && !goes_on)
            continue;
        for (const struct timed *at = from; at < to; at++)
            join(search, (goes_on ? joined : from)->finding, at->finding, bond);
        joined = to - 1;
    }
}

/* What held from the log's start did not begin then. */
static bool has_onset(const struct search *search, const struct finding *finding)
{
    const struct investigation *investigation = search->investigation;
    return finding->span.start > investigation->nodes[finding->node].log.start +
                                     node_tolerance(investigation, finding->node) / 2;
}

static void name_outage(const struct search *search, const struct finding *finding,
                        struct buf *name)
{
    if (is_outage(finding) && has_onset(search, finding))
        buf_add_format(name, "of %s", text_or(finding->culprit, ""));
}

/* Nodes whose collector stops one by one all come back when it is restarted. */
static void name_ended_outage(const struct search *search, const struct finding *finding,
                              struct buf *name)
{
    if (verdict_lacks_data(finding->verdict) && !is_ongoing(search->investigation, finding))
        name_outage(search, finding, name);
}

static void join_outages(struct search *search, const struct timed *first, const struct timed *end)
{
    join_bursts(search, first, end, BOND_OUTAGE, false);
}

static bool is_unexplained(const struct search *search, const struct finding *finding)
{
    struct causes causes = search->causes;
    return has_onset(search, finding) &&
           causes.bonds[cause_of(&causes, (size_t)(finding - search->findings))] <= BOND_TIME;
}

/* Slurm starts jobs together, so their own faults may start together too. */
static void name_verdict(const struct search *search, const struct finding *finding,
                         struct buf *name)
{
    if (!is_outage(finding) && is_unexplained(search, finding) &&
        (!finding->job || finding->assessment.scope != SCOPE_JOB || is_symptom(finding)))
        buf_add_format(
            name, "%s\n%s", finding->verdict,
            same_text(finding->verdict, VERDICT_ANOMALOUS) ? text_or(finding->culprit, "") : "");
}

static void join_verdicts(struct search *search, const struct timed *first, const struct timed *end)
{
    join_bursts(search, first, end, BOND_TIME, false);
}

static void name_failure(const struct search *search, const struct finding *finding,
                         struct buf *name)
{
    if (finding->assessment.severity == SEVERITY_CRITICAL &&
        finding->assessment.scope != SCOPE_JOB && is_unexplained(search, finding))
        buf_add_text(name, "any");
}

static void join_failures(struct search *search, const struct timed *first, const struct timed *end)
{
    join_bursts(search, first, end, BOND_TIME, true);
}

struct causes find_causes(const struct investigation *investigation)
{
    size_t count = investigation->findings.count;
    struct search search = {.investigation = investigation,
                            .findings = investigation->findings.items,
                            .count = count,
                            .causes = {NEW(size_t, count + 1), NEW(enum bond, count + 1)},
                            .sorted = NEW(struct timed, count + 1),
                            .marks = NEW(size_t, count + 1)};
    for (size_t i = 0; i < count; i++)
        search.causes.parents[i] = i;
    join_each_kind(&search, name_outage, false, join_outages);
    join_each_kind(&search, name_ended_outage, true, join_outages);
    join_each_kind(&search, name_server_fault, false, join_server_fault);
    join_each_kind(&search, name_server_symptom, false, join_server_symptoms);
    join_each_kind(&search, name_job_fault, false, join_job_fault);
    join_each_kind(&search, name_job, false, join_job_symptoms);
    join_each_kind(&search, name_verdict, false, join_verdicts);
    join_each_kind(&search, name_failure, false, join_failures);
    free(search.sorted);
    free(search.marks);
    return search.causes;
}

void causes_free(struct causes *causes)
{
    free(causes->parents);
    free(causes->bonds);
}
