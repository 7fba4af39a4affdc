#include "forensics/fleet/round.h"

#include "base/clock.h"
#include "base/note.h"
#include "base/sort.h"
#include "forensics/fleet/causes.h"
#include "forensics/fleet/chance.h"
#include "frame/evidence.h"

enum { FEWEST_REPEATS = 3 };

/* The chance, in a whole fleet, of naming a node whose jobs only happened to fail. */
static const double false_naming = 0.01;

static bool does_harm(const struct incident *incident)
{
    return incident->lead->assessment.action > ACTION_NONE;
}

/* A part that the kernel has given up stays so until the node boots, or takes work again. */
static bool holds_now(const struct investigation *investigation, const struct finding *finding)
{
    if (is_ongoing(investigation, finding))
        return true;
    if (finding->assessment.action != ACTION_DRAIN || span_length(finding->span) > 0)
        return false;
    const struct finding_list *all = &investigation->findings;
    for (const struct finding *other = all->items; other < all->items + all->count; other++)
        if (other->node == finding->node && other->span.end > finding->span.end &&
            same_text(other->verdict, "reboot"))
            return false;
    struct timed_jobs later =
        jobs_near(&investigation->jobs, finding->node, (struct span){finding->span.end, INFINITY});
    return later.first >= later.end || later.end[-1].job->span.start <= finding->span.end;
}

static void list_present(struct document *document, const struct investigation *investigation)
{
    struct list *list = document_add_list(document, "Wrong now", "nothing");
    for (size_t i = 0; i < investigation->incidents.count; i++) {
        const struct incident *incident = &investigation->incidents.items[i];
        struct buf line = {0};
        const struct finding *gravest = NULL;
        for (size_t k = incident->count; k-- > 0 && does_harm(incident);)
            gravest =
                holds_now(investigation, incident->members[k]) ? incident->members[k] : gravest;
        if (!gravest)
            continue;
        buf_add_format(&line, "%s on ", gravest->verdict);
        add_hosts(&line, investigation, incident, holds_now);
        buf_add_format(&line, ", since %s%s",
                       phrase_time(document->extent, gravest->span.start, NAN).text,
                       gravest->assessment.action == ACTION_DRAIN ? ": drain" : "");
        list_add_item(list, document_keep(document, &line), i + 1);
    }
}

static void list_news(struct document *document, const struct investigation *investigation)
{
    double yesterday = investigation->extent.end - DAY_SECONDS;
    if (!(yesterday > investigation->extent.start))
        return;
    struct list *list = document_add_list(document, "New since yesterday", "nothing");
    for (size_t i = 0; i < investigation->incidents.count; i++) {
        const struct incident *incident = &investigation->incidents.items[i];
        if (incident->span.start < yesterday || !does_harm(incident))
            continue;
        struct buf line = {0};
        buf_add_format(&line, "%s on %s, at %s", incident->lead->verdict, incident->hosts,
                       phrase_time(document->extent, incident->span.start, NAN).text);
        list_add_item(list, document_keep(document, &line), i + 1);
    }
}

struct record {
    size_t node, faults, jobs, failed_jobs;
    const struct finding *gravest;
    const char *user; /* of a job that failed */
    bool has_failed_several_users;
    double excess; /* how many times the fleet's rate it has; 0 if it is no offender */
};

/* Returns whether it is a fault of the node alone, and not the reboot that repaired another. */
static bool counts_against_node(const struct investigation *investigation,
                                const struct finding *finding)
{
    const struct incident *incident = &investigation->incidents.items[finding->incident - 1];
    if (incident->is_common || finding->assessment.scope != SCOPE_NODE ||
        finding->assessment.action <= ACTION_NONE || is_symptom(finding) ||
        verdict_lacks_data(finding->verdict))
        return false;
    const struct detection_list *own = &investigation->nodes[finding->node].detections;
    FOR_EACH_DETECTION(other, own)
        if (is_outage(finding) && other->assessment.action == ACTION_DRAIN &&
            other->span.start <= finding->span.start &&
            other->span.end + DAY_SECONDS >= finding->span.start)
            return false;
    return true;
}

/* Returns the sums of all nodes. */
static struct record fill_records(const struct investigation *investigation, struct record *records)
{
    struct record all = {0};
    for (size_t node = 0; node < investigation->node_names.count; node++)
        records[node].node = node;
    for (size_t i = 0; i < investigation->findings.count; i++) {
        const struct finding *finding = &investigation->findings.items[i];
        struct record *record = &records[finding->node];
        if (!counts_against_node(investigation, finding))
            continue;
        record->gravest = record->gravest ? record->gravest : finding;
        record->faults++, all.faults++;
    }
    for (size_t i = 0; i < investigation->jobs.count; i++) {
        const struct job_span *job = &investigation->jobs.items[i];
        struct record *record = &records[job->node];
        if (shared_length(job->span, (struct span){investigation->extent.start,
                                                   investigation->extent.end}) < 0)
            continue;
        record->jobs++, all.jobs++;
        if (job->fate == JOB_NOT_FAILED)
            continue;
        record->failed_jobs++, all.failed_jobs++;
        record->has_failed_several_users |= record->user && !same_text(record->user, job->user);
        record->user = job->user;
    }
    return all;
}

static int by_excess(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    return compare_doubles(&b->excess, &a->excess) ?: ORDER(a->node, b->node);
}

static double share_of_work(const struct record *record, const struct record *all, size_t nodes)
{
    return all->jobs ? fmax((double)record->jobs, 1) / (double)all->jobs : 1 / (double)nodes;
}

/* A node may also fail the jobs of several users with no fault that a check knows. */
static bool fails_jobs(const struct record *record, const struct record *all, size_t nodes)
{
    double others = (double)(all->failed_jobs - record->failed_jobs + 1) /
                    (double)(all->jobs - record->jobs + 1);
    return record->has_failed_several_users && record->failed_jobs >= FEWEST_REPEATS &&
           chance_of_at_least(record->failed_jobs, others * (double)record->jobs) * (double)nodes <
               false_naming;
}

static void add_record(struct buf *to, const struct record *record, const struct record *all)
{
    if (record->faults > 0)
        buf_add_format(to, "%zu fault%s of its own, the gravest %s", record->faults,
                       plural(record->faults), record->gravest->verdict);
    if (record->jobs == 0)
        return;
    size_t others = all->jobs - record->jobs;
    buf_add_format(to, "%s%zu of its %zu jobs failed", record->faults ? "; " : "",
                   record->failed_jobs, record->jobs);
    if (others > 0)
        buf_add_format(to, ", and %.0f%% of the other nodes'",
                       100 * (double)(all->failed_jobs - record->failed_jobs) / (double)others);
}

static void list_nodes(struct document *document, const struct investigation *investigation)
{
    size_t nodes = investigation->node_names.count;
    struct record *records = NEW(struct record, nodes), all = fill_records(investigation, records);
    for (struct record *record = records; record < records + nodes; record++) {
        double share = share_of_work(record, &all, nodes), due = share * (double)all.faults;
        if (record->faults >= FEWEST_REPEATS && (double)record->faults >= due)
            record->excess = (double)record->faults / due;
        else if (fails_jobs(record, &all, nodes))
            record->excess = (double)record->failed_jobs / (share * (double)all.failed_jobs);
    }
    qsort(records, nodes, sizeof *records, by_excess);
    struct list *list = document_add_list(document, "Nodes that keep failing", NULL);
    for (const struct record *record = records; record < records + nodes && record->excess > 0;
         record++) {
        struct buf line = {0};
        buf_add_format(&line, "%s: ", investigation->nodes[record->node].name);
        add_record(&line, record, &all);
        list_add_item(list, document_keep(document, &line),
                      record->gravest ? record->gravest->incident : 0);
    }
    free(records);
}

struct habit {
    const struct finding *gravest;
    size_t jobs;
};

static int by_jobs(const void *left, const void *right)
{
    const struct habit *a = left, *b = right;
    return ORDER(b->jobs, a->jobs) ?: ORDER(a->gravest->incident, b->gravest->incident);
}

static void list_users(struct document *document, const struct investigation *investigation)
{
    struct names keys = {0}, jobs = {0};
    struct habit *habits = NEW(struct habit, investigation->incidents.count + 1);
    for (size_t i = 0; i < investigation->incidents.count; i++) {
        const struct finding *lead = investigation->incidents.items[i].lead;
        if (lead->assessment.scope != SCOPE_JOB || !lead->user || !lead->job ||
            investigation->incidents.items[i].is_common)
            continue;
        char *key = mem_format("%s\n%s", lead->user, lead->verdict),
             *job = mem_format("%s\n%s", key, lead->job);
        struct habit *habit = &habits[names_add(&keys, key)];
        size_t known = jobs.count;
        habit->gravest = habit->gravest ? habit->gravest : lead;
        habit->jobs += names_add(&jobs, job) == known;
        free(key);
        free(job);
    }
    qsort(habits, keys.count, sizeof *habits, by_jobs);
    struct list *list = document_add_list(document, "Users whose jobs repeat a fault", NULL);
    for (const struct habit *habit = habits;
         habit < habits + keys.count && habit->jobs >= FEWEST_REPEATS; habit++) {
        struct buf line = {0};
        buf_add_format(&line, "%s: %s in %zu jobs, such as %s", habit->gravest->user,
                       habit->gravest->verdict, habit->jobs, habit->gravest->job);
        list_add_item(list, document_keep(document, &line), habit->gravest->incident);
    }
    names_free(&keys);
    names_free(&jobs);
    free(habits);
}

void add_morning_round(struct document *document, const struct investigation *investigation)
{
    list_present(document, investigation);
    list_news(document, investigation);
    list_nodes(document, investigation);
    list_users(document, investigation);
}
