#include "detect/baseline/detect_stage.h"

#include "base/clock.h"
#include "base/note.h"
#include "detect/anomaly/anomaly_row.h"
#include "detect/baseline/explain.h"
#include "detect/baseline/learning.h"
#include "detect/baseline/state_file.h"
#include "detect/no_data.h"
#include "io/atomic_file.h"

static const double saving_seconds = 600;
/* A float holds this, and the difference of two such values. */
static const double largest_value = 1e37;

struct detect_stage {
    struct detector detector;
    const struct detect_options *options;
    struct writer *out;
    struct anomaly_writer writer;
    struct observation observation;
    struct explanation explanation;
    struct file_claim claim;
    double saved_at;
    size_t failed_saves;
};

static int bind_columns(struct stepper *stepper, const struct schema *in, const struct schema *keys,
                        struct error *err)
{
    struct detect_stage *stage = (struct detect_stage *)stepper;
    /* Among several nodes, a metric that the header lacks may be another's. */
    const struct series_table *nodes = &stepper->order.nodes;
    metric_columns_bind(&stage->detector.columns, in,
                        nodes->count == 1 ? nodes->oldest->time : NAN);
    if (stage->detector.columns.table.names.count == 0)
        return fail(err, "no column holds numbers; check the header and the separator");
    return keys ? anomaly_writer_bind(&stage->writer, keys, err) : 0;
}

static void restart_node(struct stepper *stepper, struct stepped_node *stepped)
{
    struct watched_node *node = (struct watched_node *)stepped;
    (void)stepper;
    metric_means_restart(&node->means);
    node->no_data_since = NAN;
}

static void add_sample(struct stepper *stepper, struct stepped_node *node, const struct row *row)
{
    metric_means_add(&((struct watched_node *)node)->means, &((struct detector *)stepper)->columns,
                     row, node->last_time, node->ordered.spacing);
}

/* Returns whether the step has any value, or would have if its counters had a second sample. */
static bool observe(struct observation *observation, struct watched_node *node, struct span span)
{
    bool has_values = false;
    observation_start(observation, node->means.count, span.start, node->stepped.clock.step);
    baseline_widen(&node->baseline, node->means.count);
    metric_means_settle(&node->means);
    for (size_t i = 0; i < node->means.count; i++) {
        struct metric_mean *mean = &node->means.items[i];
        if (mean->change == METRIC_REPLACED)
            baseline_forget_metric(&node->baseline, i);
        else if (mean->change != METRIC_UNCHANGED)
            baseline_reset_metric(&node->baseline, i,
                                  mean->change == METRIC_STARTED_COUNTING ? 0 : NAN);
        mean->change = METRIC_UNCHANGED;
        double value = running_mean_take(&mean->step);
        has_values |= !isnan(value) ||
                      (mean->history.has_value && mean->history.time == node->stepped.last_time);
        value = fabs(value) > largest_value ? copysign(largest_value, value) : value;
        FLOAT_AT(observation->values, i) = (float)value;
    }
    for (size_t i = 0; baseline_refit_is_due(&node->baseline) && i < node->means.count; i++)
        FLOAT_AT(observation->resolutions, i) =
            (float)metric_mean_resolution(&node->means.items[i], node->stepped.clock.period);
    return has_values;
}

static struct anomaly_report report_verdict(struct detect_stage *stage,
                                            const struct baseline *baseline)
{
    bool is_learning = baseline->steps == 0 || baseline->verdict == IS_LEARNING;
    bool is_alarm = baseline->verdict == IS_ANOMALOUS;
    return (struct anomaly_report){
        .verdict = is_learning ? VERDICT_LEARNING
                   : is_alarm  ? VERDICT_ANOMALOUS
                               : VERDICT_HEALTHY,
        .sentence = say_verdict(&stage->explanation, baseline),
        .score = is_learning ? NAN : baseline->score,
        .threshold = is_learning ? NAN : baseline->applied_threshold,
        .since = is_alarm || baseline->verdict == IS_ACCEPTED ? baseline->episode.start : NAN,
        .deviations = stage->explanation.deviations,
        .count = stage->explanation.count};
}

static void judge(struct detect_stage *stage, struct watched_node *node)
{
    enum baseline_verdict verdict =
        baseline_judge(&node->baseline, &stage->observation, &stage->options->baseline);
    if (verdict == IS_ANOMALOUS || verdict == IS_ACCEPTED ||
        (verdict != IS_LEARNING && stage->options->reasons &&
         !stage->options->explains_alarms_only))
        explain_step(&stage->explanation, &stage->detector.columns, node, &stage->observation,
                     stage->options->reasons);
}

/* A step with no sample keeps the verdict of the one before, until the samples are overdue. */
static int close_step(struct stepper *stepper, struct stepped_node *stepped,
                      const struct step *step, struct error *err)
{
    struct detect_stage *stage = (struct detect_stage *)stepper;
    struct watched_node *node = (struct watched_node *)stepped;
    stage->explanation.count = 0;
    if (step->samples > 0 && observe(&stage->observation, node, step->span)) {
        node->no_data_since = NAN;
        judge(stage, node);
    } else if (step->samples > 0 || step->has_just_stopped) {
        node->no_data_since =
            fmin(node->no_data_since,
                 step->samples ? step->span.start : stepped_node_silent_since(stepped));
    }
    struct anomaly_report report = no_data_report(NULL, node->no_data_since);
    if (!isnan(node->no_data_since))
        report.sentence =
            say_no_data(&stage->explanation.sentence,
                        stepped->is_silent ? NO_SAMPLE_HAS_COME : "No metric has had a value",
                        step->span.end - node->no_data_since);
    else
        report = report_verdict(stage, &node->baseline);
    if (step->samples == 0 && !stepped->is_silent)
        report.sentence = VERDICT_IS_KEPT;
    return anomaly_writer_write(&stage->writer, stepper_keys(stepper, stepped, step->span), &report,
                                err);
}

/* In both of these the rows go first, so that a crash can repeat some but lose none. */
static int save_state_if_due(struct stepper *stepper, struct error *err)
{
    struct detect_stage *stage = (struct detect_stage *)stepper;
    const struct detect_options *options = stage->options;
    if (!options->state || options->saves_at_end_only ||
        monotonic_seconds() - stage->saved_at < saving_seconds)
        return 0;
    stage->saved_at = monotonic_seconds();
    if (writer_flush(stage->out, err) < 0)
        return -1;
    /* A live watch outlasts a full disk. The file of the save before is still whole. */
    if (state_file_write(&stage->detector, options->state, err) < 0)
        note_tally(&stage->failed_saves, "%s; going on, and trying again", err->message);
    return 0;
}

static int save_final_state(struct stepper *stepper, struct error *err)
{
    struct detect_stage *stage = (struct detect_stage *)stepper;
    if (!stage->options->state)
        return 0;
    return sink_finish(writer_sink(stage->out), err) < 0
               ? -1
               : state_file_write(&stage->detector, stage->options->state, err);
}

static void free_node(struct stepper *stepper, struct stepped_node *stepped)
{
    struct watched_node *node = (struct watched_node *)stepped;
    (void)stepper;
    metric_means_free(&node->means);
    baseline_free(&node->baseline);
}

static void release(struct stepper *stepper)
{
    struct detect_stage *stage = (struct detect_stage *)stepper;
    metric_columns_free(&stage->detector.columns);
    anomaly_writer_free(&stage->writer);
    observation_free(&stage->observation);
    explanation_free(&stage->explanation);
    file_claim_release(&stage->claim);
    free(stage);
}

struct sink *detect_stage_new(const struct detect_options *options, struct sink *next,
                              struct writer *out, struct error *err)
{
    static const struct step_handler handler = {.bind = bind_columns,
                                                .restart = restart_node,
                                                .add = add_sample,
                                                .close = close_step,
                                                .after_sample = save_state_if_due,
                                                .finish = save_final_state,
                                                .free_node = free_node,
                                                .free = release};
    struct detect_stage *stage = NEW(struct detect_stage, 1);
    struct stepper *stepper = &stage->detector.stepper;
    stepper_init(stepper, &handler, options->steps, sizeof(struct watched_node));
    stepper->leaves_steps_open = options->state != NULL;
    stage->options = options;
    stage->out = out;
    stage->writer = (struct anomaly_writer){.next = next, .reasons = options->reasons};
    stage->saved_at = monotonic_seconds();
    if (options->state && (file_claim_take(&stage->claim, options->state, err) < 0 ||
                           state_file_open(&stage->detector, options->state, err) < 0)) {
        sink_free(&stepper->sink);
        return NULL;
    }
    return &stepper->sink;
}
