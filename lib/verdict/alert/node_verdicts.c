#include "verdict/alert/node_verdicts.h"

#include "base/limits.h"
#include "base/mem.h"
#include "base/note.h"
#include "base/quantile.h"
#include "frame/prediction.h"
#include "text/units.h"

static const double least_skew = 60;

/* A fault's gravest state is remembered this long, so that a scrape cannot miss it. */
static const double assessment_seconds = 900;

static void assess_record(struct fault_record *record, struct assessment assessment, double time)
{
    if (assessment.severity && (compare_assessments(assessment, record->assessment) >= 0 ||
                                !(fabs(time - record->assessed_time) < assessment_seconds)))
        *record = (struct fault_record){time, assessment, time};
}

void node_verdicts_record_faults(struct series *node, const struct evidence *evidence, double time)
{
    struct node_state *state = state_of(node);
    for (const char *faults = evidence->faults; faults && !isnan(time);
         faults = other_faults(faults)) {
        char *fault = mem_text(faults, strcspn(faults, " "));
        size_t known = state->faults.count;
        size_t number = known < MAX_CLASSES ? names_add(&state->faults, fault)
                                            : names_find(&state->faults, fault);
        free(fault);
        if (number == known)
            RESIZE(state->records, known + 1)[number] = (struct fault_record){0};
        if (number != NOT_FOUND)
            state->records[number].time = time;
        if (number != NOT_FOUND && faults == evidence->faults)
            assess_record(&state->records[number], evidence->assessment, time);
    }
}

struct assessment node_verdicts_assess(struct node_verdicts *all, const char *verdict,
                                       struct assessment stated)
{
    normal_class_observe(&all->normal, verdict);
    return normal_class_is(&all->normal, verdict)
               ? (struct assessment){0}
               : assess_verdict(verdict, stated, all->anomalous_only_warns);
}

struct series *node_verdicts_find(struct node_verdicts *all, const char *node, struct error *err)
{
    /* Only a new node is touched, because touching moves a node to the end of the order. */
    struct series *series = series_table_find(&all->nodes, node, NULL);
    if (!series && all->nodes.count == MAX_SERIES) {
        error_set(err, ERROR_DATA, "more than %d nodes, which is the limit", MAX_SERIES);
        return NULL;
    }
    if (!series && (series = series_table_touch(&all->nodes, node, NULL, 0, err))) {
        series->state = NEW(struct node_state, 1);
        state_of(series)->offset = state_of(series)->backlog_end = NAN;
    }
    return series;
}

void node_verdicts_set(struct node_verdicts *all, struct series *node, const char *verdict,
                       const struct evidence *evidence, double time)
{
    struct node_state *state = state_of(node);
    if (!same_text(state->verdict, verdict) ||
        is_reassessed(state->assessment, evidence->assessment)) {
        state->assessment = evidence->assessment;
        replace_text(&state->verdict, verdict);
        replace_text(&state->evidence, evidence->sentence);
        replace_text(&state->culprit, evidence->culprit);
    }
    state->is_warning = all->anomalous_only_warns && strcmp(verdict, VERDICT_ANOMALOUS) == 0;
    node_verdicts_record_faults(node, evidence, time);
    node->time = time;
}

static void set_skew(const struct series *node, double skew)
{
    struct node_state *state = state_of(node);
    /* A verdict comes up to a step after the time that it names. */
    skew = fabs(skew) > least_skew + state->step ? round(skew) : 0;
    if (skew != 0 && state->skew == 0) {
        struct buf amount = {0};
        add_rounded_duration(&amount, fabs(skew));
        note("the clock of %s is %s %s the others", node->node, buf_text(&amount),
             skew > 0 ? "ahead of" : "behind");
        buf_free(&amount);
    }
    state->skew = skew;
}

void node_verdicts_find_skews(struct node_verdicts *all)
{
    /* This machine's own clock has a vote too, which settles a tie between two nodes. */
    double *offsets = NEW(double, all->nodes.count + 1);
    size_t count = 1;
    for (const struct series *node = all->nodes.oldest; node; node = node->newer)
        if (!isnan(state_of(node)->offset))
            offsets[count++] = state_of(node)->offset;
    double low = median(offsets, count, MEDIAN_LOW), high = median(offsets, count, MEDIAN_HIGH);
    double usual = fabs(low) < fabs(high) ? low : high;
    for (const struct series *node = all->nodes.oldest; node && count > 2; node = node->newer)
        set_skew(node, state_of(node)->offset - usual);
    free(offsets);
}

static void free_state(void *pointer)
{
    struct node_state *state = pointer;
    free(state->verdict);
    free(state->evidence);
    free(state->culprit);
    free(state->announced);
    free(state->told);
    row_free(state->held);
    names_free(&state->faults);
    free(state->records);
    free(state);
}

void node_verdicts_free(struct node_verdicts *all)
{
    series_table_free(&all->nodes, free_state);
    normal_class_free(&all->normal);
}
