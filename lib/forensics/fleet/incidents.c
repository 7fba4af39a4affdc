#include "forensics/fleet/incidents.h"

#include "base/note.h"
#include "forensics/fleet/causes.h"
#include "frame/evidence.h"
#include "text/hostlist.h"

/* Two nodes that fail together may only have run one program. */
enum { FEWEST_COMMON = 3 };

size_t add_hosts(struct buf *to, const struct investigation *investigation,
                 const struct incident *incident,
                 bool (*passes)(const struct investigation *, const struct finding *))
{
    struct names hosts = {0};
    for (size_t i = 0; i < incident->count; i++)
        if (!passes || passes(investigation, incident->members[i]))
            names_add(&hosts, investigation->nodes[incident->members[i]->node].name);
    size_t count = hosts.count;
    add_short_hostlist(to, &hosts);
    names_free(&hosts);
    return count;
}

static bool is_cause(const struct investigation *investigation, const struct finding *finding)
{
    (void)investigation;
    return !is_symptom(finding);
}

static size_t count_verdict(const struct incident *incident, const char *verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < incident->count; i++)
        count += same_text(incident->members[i]->verdict, verdict);
    return count;
}

static void add_outage(struct buf *to, const struct investigation *investigation,
                       const struct incident *incident, size_t nodes)
{
    const char *source = incident->lead->culprit;
    if (2 * count_verdict(incident, "reboot") >= nodes)
        buf_add_text(to, " lost power together, or were restarted together");
    else if (source)
        buf_add_format(to, " all gave no samples from %s, so its collector may have stopped",
                       source);
    else if (2 * nodes > investigation->node_names.count)
        buf_add_text(to, " fell silent together, so the collector or its network may have stopped");
    else
        buf_add_text(to, " fell silent together: their power, their switch or their collector");
}

static void add_summary(struct buf *to, const struct investigation *investigation,
                        const struct incident *incident, enum bond bond, size_t nodes)
{
    const struct finding *lead = incident->lead;
    size_t alike = count_verdict(incident, lead->verdict);
    if (bond == BOND_JOB)
        buf_add_format(
            to, lead->assessment.scope == SCOPE_JOB ? "Job %s had this on " : "Job %s met this on ",
            lead->job);
    buf_add_text(to, incident->hosts);
    if (bond == BOND_OUTAGE)
        add_outage(to, investigation, incident, nodes);
    else if (bond == BOND_SERVER)
        buf_add_format(to, " all had trouble with a file server%s%s%s", lead->culprit ? " (" : "",
                       text_or(lead->culprit, ""), lead->culprit ? ")" : "");
    else if (bond == BOND_TIME)
        buf_add_text(to, alike < incident->count ? " failed together, in different ways"
                                                 : " all had this from the same time");
}

static const struct finding *choose_lead(const struct incident *incident, enum bond bond)
{
    for (size_t i = 0; i < incident->count; i++) {
        const struct finding *member = incident->members[i];
        if (bond == BOND_OUTAGE   ? is_outage(member)
            : bond == BOND_SERVER ? member->assessment.scope == SCOPE_SHARED
                                  : !is_symptom(member))
            return member;
    }
    return incident->members[0];
}

static void describe(struct investigation *investigation, struct incident *incident, enum bond bond)
{
    struct buf text = {0};
    incident->lead = choose_lead(incident, bond);
    incident->node_count = add_hosts(&text, investigation, incident, NULL);
    text.length = 0;
    bool has_bystanders = !is_symptom(incident->lead) && (bond == BOND_OUTAGE || bond == BOND_JOB);
    size_t stricken = add_hosts(&text, investigation, incident, has_bystanders ? is_cause : NULL);
    incident->hosts = text_or(investigation_text(investigation, buf_text(&text)), "");
    incident->is_common = bond >= BOND_TIME && stricken >= FEWEST_COMMON;
    text.length = 0;
    if (incident->node_count > 1)
        add_summary(&text, investigation, incident, bond, stricken);
    const char *together = investigation_text(investigation, buf_text(&text));
    if (stricken < incident->node_count)
        buf_add_format(&text, ", which held up the work on %zu more node%s",
                       incident->node_count - stricken, plural(incident->node_count - stricken));
    incident->summary = investigation_text(investigation, buf_text(&text));
    incident->span = incident->lead->span;
    for (size_t i = 0; i < incident->count; i++) {
        struct finding *member = incident->members[i];
        incident->span = span_union(incident->span, member->span);
        if (incident->is_common && !member->together)
            member->together = together;
        if (incident->is_common && bond == BOND_OUTAGE && is_outage(member))
            member->assessment.scope = SCOPE_SHARED;
    }
    buf_free(&text);
}

/* What stops many nodes comes first, and a user's own fault after what an operator must mend. */
static int urgency_of(const struct investigation *investigation, const struct incident *incident)
{
    struct assessment assessment = incident->lead->assessment;
    if (incident->lead->is_asked_for)
        return 4;
    if (investigation->node_names.count == 1 || assessment.action <= ACTION_NONE)
        return 0;
    return assessment.scope == SCOPE_JOB                             ? 1
           : incident->is_common && assessment.scope == SCOPE_SHARED ? 3
                                                                     : 2;
}

static int by_rank(const void *left, const void *right, void *investigation)
{
    const struct incident *a = left, *b = right;
    return ORDER(urgency_of(investigation, b), urgency_of(investigation, a))
               ?: ORDER(a->members[0], b->members[0]);
}

void find_incidents(struct investigation *investigation)
{
    struct incident_list *list = &investigation->incidents;
    size_t count = investigation->findings.count, placed = 0;
    struct causes causes = find_causes(investigation);
    incident_list_free(list);
    list->items = NEW(struct incident, count + 1);
    list->members = NEW(struct finding *, count + 1);
    for (size_t i = 0; i < count; i++)
        list->items[cause_of(&causes, i)].count++;
    for (size_t i = 0; i < count; i++) {
        struct incident *incident = &list->items[cause_of(&causes, i)];
        if (!incident->members) {
            incident->members = list->members + placed;
            placed += incident->count;
            incident->count = 0;
        }
        incident->members[incident->count++] = &investigation->findings.items[i];
    }
    for (size_t i = 0; i < count; i++) {
        if (list->items[i].count == 0)
            continue;
        describe(investigation, &list->items[i], causes.bonds[i]);
        list->items[list->count++] = list->items[i];
    }
    qsort_r(list->items, list->count, sizeof *list->items, by_rank, investigation);
    for (size_t i = 0; i < list->count; i++)
        for (size_t k = 0; k < list->items[i].count; k++)
            list->items[i].members[k]->incident = i + 1;
    causes_free(&causes);
}

void incident_list_free(struct incident_list *list)
{
    free(list->items);
    free(list->members);
    *list = (struct incident_list){0};
}
