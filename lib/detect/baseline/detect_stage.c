#include "detect/baseline/detect_stage.h"

#include "base/clock.h"
#include "base/note.h"
#include "detect/baseline/state_file.h"
#include "io/atomic_file.h"

static const double saving_seconds = 600;

struct detect_stage {
    struct detector detector;
    const struct detect_options *options;
    struct writer *out;
    struct anomaly_writer writer;
    struct file_claim claim;
    double saved_at;
    size_t failed_saves;
};

static int bind_columns(struct stepper *stepper, const struct schema *in, const struct schema *keys,
                        struct error *err)
{
    struct detect_stage *stage = (struct detect_stage *)stepper;
    if (watch_columns(&stage->detector.columns, stepper, in, err) < 0)
        return -1;
    return keys ? anomaly_writer_bind(&stage->writer, keys, err) : 0;
}

static void judge_block(void *context, const struct step_block *block)
{
    const struct detect_stage *stage = context;
    const struct watching *options = &stage->options->watching;
    struct anomaly_report report;
    for (size_t i = 0; i < block->count; i++)
        if (watcher_take(block->workspace, &stage->detector.columns, options, block->events[i],
                         &report))
            block->events[i]->result =
                anomaly_report_keep(block->results, report, options->reasons);
}

static int write_verdict(void *context, const struct step_event *event, struct error *err)
{
    struct detect_stage *stage = context;
    return event->result ? anomaly_writer_write(&stage->writer, stepper_keys(context, event),
                                                event->result, err)
                         : 0;
}

static void free_workspace(void *workspace)
{
    watcher_free(workspace);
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
    if (sink_flush(&stepper->sink, err) < 0 || writer_flush(stage->out, err) < 0)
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
    (void)stepper;
    watched_node_free((struct watched_node *)stepped);
}

static void release(struct stepper *stepper)
{
    struct detect_stage *stage = (struct detect_stage *)stepper;
    metric_columns_free(&stage->detector.columns);
    anomaly_writer_free(&stage->writer);
    file_claim_release(&stage->claim);
    free(stage);
}

struct sink *detect_stage_new(const struct detect_options *options, struct sink *next,
                              struct writer *out, struct error *err)
{
    static const struct step_handler handler = {
        .events = {1, sizeof(struct watcher), judge_block, write_verdict, free_workspace},
        .bind = bind_columns,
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
    stage->writer = (struct anomaly_writer){.next = next, .reasons = options->watching.reasons};
    stage->saved_at = monotonic_seconds();
    if (options->state && (file_claim_take(&stage->claim, options->state, err) < 0 ||
                           state_file_open(&stage->detector, options->state, err) < 0)) {
        sink_free(&stepper->sink);
        return NULL;
    }
    return &stepper->sink;
}
