#include "forensics/analysis/classify.h"

/* Tuples are compared field by field, and the greater comes first. */
static int compare_tuples(const double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return a[i] > b[i] ? 1 : -1;
    return 0;
}

enum { CLAIM_FIELDS = 11 };

struct claim {
    double fields[CLAIM_FIELDS];
};

/* Returns whether no check of its severity held for more than twice as long. */
static bool is_lasting(const struct finding *finding, const struct detection *own)
{
    for (size_t i = 0; i < finding->member_count && !own->is_instant; i++) {
        const struct detection *other = finding->members[i];
        if (other->origin == BY_CHECK && other->assessment.severity == own->assessment.severity &&
            span_length(other->span) > 2 * span_length(own->span) && !is_failure(own))
            return false;
    }
    return true;
}

/* Whatever follows an operator's drain is the operator's doing. Of faults that are as grave and
 * about as long, the cause comes before its symptoms, as it does in the rules. */
static struct claim claim_of(const struct finding *finding, const struct detection *own,
                             double drained_at, double tolerance)
{
    double delay = same_text(own->verdict, "reboot") ? 0 : tolerance;
    bool is_cause = own->origin != BY_OPERATOR && own->span.start < drained_at + delay;
    return (struct claim){
        {is_harm(own), is_cause, is_failure(own), own->origin == BY_MODEL && is_harm(own),
         own->assessment.action == ACTION_DRAIN, own->assessment.severity, is_lasting(finding, own),
         own->check ? -(double)own->check->rank : -INFINITY, own->culprit != NULL, own->strength,
         own->origin == BY_CHECK ? span_length(own->span) : 0}};
}

static const struct detection *choose_lead(const struct finding *finding, double drained_at,
                                           double tolerance)
{
    const struct detection *lead = finding->members[0];
    struct claim best = claim_of(finding, lead, drained_at, tolerance);
    for (size_t i = 1; i < finding->member_count; i++) {
        struct claim claim = claim_of(finding, finding->members[i], drained_at, tolerance);
        if (compare_tuples(claim.fields, best.fields, CLAIM_FIELDS) > 0) {
            best = claim;
            lead = finding->members[i];
        }
    }
    return lead;
}

static const char *advice_of(const struct detection *detection)
{
    static const char *const by_origin[BY_EXCURSION + 1] = {
        [BY_EVENT] = "the lines around it in the log",
        [BY_STATE] =
            "the output of that service's check in Nagios, and the node's own logs of that time",
        [BY_OPERATOR] = "the reason that the operator gave (sinfo -R)",
        [BY_GAP] =
            "whether the node or only its collector was down (last -x, the collector's own log)",
        [BY_PEERS] = "what runs on this node and not on the job's others"};
    return text_or(detection->advice, text_or(detection->check ? detection->check->advice : NULL,
                                              by_origin[detection->origin]));
}

void classify(struct finding *finding, double tolerance)
{
    double drained_at = INFINITY;
    for (size_t i = 0; i < finding->member_count; i++)
        if (finding->members[i]->origin == BY_OPERATOR)
            drained_at = fmin(drained_at, finding->members[i]->span.start);
    const struct detection *lead = finding->lead = choose_lead(finding, drained_at, tolerance);
    finding->was_drained = isfinite(drained_at);
    finding->verdict = lead->verdict;
    finding->culprit = lead->culprit;
    finding->advice = advice_of(lead);
    finding->assessment = lead->assessment;
    /* A model's class and an operator's drain have their particulars from the other members. */
    bool borrows = lead->origin == BY_MODEL || lead->origin == BY_OPERATOR;
    for (size_t i = 0; i < finding->member_count; i++) {
        const struct detection *member = finding->members[i];
        int order = compare_assessments(member->assessment, finding->assessment);
        if (order > 0 || (order == 0 && !finding->assessment.scope && is_harm(member)))
            finding->assessment = member->assessment;
        if (lead->origin == BY_MODEL)
            finding->advice = text_or(finding->advice, advice_of(member));
        if (borrows || (subsystem_of(lead) == SUBSYSTEM_MEMORY &&
                        subsystem_of(member) == SUBSYSTEM_MEMORY && is_harm(member)))
            finding->culprit = text_or(finding->culprit, member->culprit);
    }
}

enum { RANK_FIELDS = 9 };

/* Findings that are as grave and about as long stay in order of time. */
static void fill_rank(const struct finding *finding, double rank[RANK_FIELDS])
{
    const struct detection *lead = finding->lead;
    double strength = !is_harm(lead) || finding->is_asked_for ? fmax(lead->strength, 1) : 1;
    const double fields[RANK_FIELDS] = {
        finding->is_asked_for,
        finding->was_drained,
        finding->assessment.action == ACTION_DRAIN,
        finding->assessment.severity,
        is_failure(lead),
        lead->check || same_text(finding->verdict, VERDICT_UNKNOWN) ||
                (lead->origin == BY_MODEL && is_harm(lead))
            ? 2
            : is_harm(lead),
        floor(log2(1 + span_length(finding->span) * strength * strength) / 2),
        -finding->span.start,
        -(double)finding->node};
    memcpy(rank, fields, sizeof fields);
}

static int by_rank(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    double ranks[2][RANK_FIELDS];
    fill_rank(a, ranks[0]);
    fill_rank(b, ranks[1]);
    return compare_tuples(ranks[1], ranks[0], RANK_FIELDS) ?: strcmp(a->verdict, b->verdict);
}

void rank_findings(struct finding_list *findings)
{
    if (findings->count > 1)
        qsort(findings->items, findings->count, sizeof *findings->items, by_rank);
}
