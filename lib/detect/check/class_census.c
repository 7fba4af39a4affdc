#include "detect/check/class_census.h"

#include "base/note.h"
#include "detect/check/check_stage.h"
#include "frame/normal_class.h"
#include "series/window/unwindow.h"

/* The seconds of one class in which one check was a fault, and the gravest it was for longest. */
struct tally {
    double seconds[SEVERITY_CRITICAL + 1];
    struct assessment assessments[SEVERITY_CRITICAL + 1];
};

struct census {
    struct sink sink;
    struct sink *next, *unwindower, *checks;
    const struct rules *rules;
    struct labels *labels;
    struct buf *found;
    struct check_options options;
    struct key_slots keys;
    const char *job; /* of the present window */
    struct names classes;
    double *seconds;       /* by class */
    struct tally *tallies; /* by class, then by check */
};

static void take_results(void *context, const char *node, struct span step,
                         struct check_result *results)
{
    struct census *self = context;
    const char *label =
        labels_most_of(self->labels, &(struct scope){node, self->job, step.start, step.end});
    if (!results || !label || same_text(label, LABEL_SKIP))
        return;
    size_t checks = self->rules->names.count, known = self->classes.count,
           class = names_add(&self->classes, label);
    if (class == known) {
        RESIZE(self->seconds, known + 1)[class] = 0;
        memset(RESIZE(self->tallies, (known + 1) * checks) + class * checks, 0,
               checks * sizeof *self->tallies);
    }
    self->seconds[class] += span_length(step);
    for (size_t i = 0; i < checks; i++) {
        struct tally *tally = &self->tallies[class * checks + i];
        struct assessment assessment = results[i].assessment;
        tally->seconds[assessment.severity] += span_length(step);
        tally->assessments[assessment.severity] = assessment;
    }
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct census *self = (struct census *)sink;
    self->keys = key_slots_of(schema);
    return sink_header(self->next, schema, err);
}

/* What is amiss with the samples was said when they were cut into windows. */
static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct census *self = (struct census *)sink;
    self->job = row_text(row, self->keys.job);
    note_mute(true);
    int status = sink_row(self->unwindower, row, err);
    note_mute(false);
    self->job = NULL;
    return status < 0 ? -1 : sink_row(self->next, row, err);
}

/* A check waits before it speaks, so a third of a class's time is most of what it can cover. A
 * check at info counts only where none is a fault, and makes a warning that calls for no action. */
static struct assessment refined_by(const struct census *self, size_t class)
{
    size_t checks = self->rules->names.count;
    struct assessment best = {0};
    double most = 0;
    for (const struct tally *tally = self->tallies + class * checks;
         tally < self->tallies + (class + 1) * checks; tally++) {
        double fault = (tally->seconds[SEVERITY_WARNING] + tally->seconds[SEVERITY_CRITICAL]) /
                       self->seconds[class],
               any = fault + tally->seconds[SEVERITY_INFO] / self->seconds[class];
        enum severity usual = 3 * fault < 1 ? SEVERITY_INFO
                              : tally->seconds[SEVERITY_CRITICAL] > tally->seconds[SEVERITY_WARNING]
                                  ? SEVERITY_CRITICAL
                                  : SEVERITY_WARNING;
        double claim = usual == SEVERITY_INFO ? any : 1 + fault;
        if (3 * any >= 1 && claim > most && tally->assessments[usual].scope)
            most = claim, best = tally->assessments[usual];
    }
    best.severity = best.severity == SEVERITY_INFO ? SEVERITY_WARNING : best.severity;
    return best;
}

static int finish(struct sink *sink, struct error *err)
{
    struct census *self = (struct census *)sink;
    note_mute(true);
    int status = sink_finish(self->unwindower, err) < 0 ? -1 : sink_finish(self->checks, err);
    note_mute(false);
    size_t normal = normal_class_among(&self->classes, NULL, NULL);
    for (size_t class = 0; class < self->classes.count; class ++) {
        struct assessment assessment = refined_by(self, class);
        if (class != normal && assessment.severity)
            add_class_statement(self->found, self->classes.items[class], assessment);
    }
    return status;
}

static void release(struct sink *sink)
{
    struct census *self = (struct census *)sink;
    sink_free(self->unwindower);
    sink_free(self->checks);
    names_free(&self->classes);
    free(self->seconds);
    free(self->tallies);
    free(self);
}

struct sink *class_census_new(const struct rules *rules, struct labels *labels, struct buf *found,
                              struct sink *next)
{
    struct census *self = NEW(struct census, 1);
    *self = (struct census){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .next = next,
        .rules = rules,
        .labels = labels,
        .found = found,
        .options = {.take_results = take_results, .context = self}};
    self->checks = check_stage_new(rules, &self->options, NULL);
    self->unwindower = unwindower_new(self->checks);
    return &self->sink;
}
