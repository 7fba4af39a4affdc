#include "detect/peers/peer_stage.h"

#include "base/note.h"
#include "detect/peers/peer_rounds.h"
#include "series/steps/block_signals.h"
#include "series/steps/stepper.h"

struct node {
    struct stepped_node stepped;
    struct converter_state converter;
    struct peer_readings readings;
    char gap[CACHE_LINE];
    struct peer_node peer; /* which only the writes use */
};

struct peer_stage {
    struct stepper stepper;
    struct converter converter;
    struct peer_metrics metrics;
    bool has_advised;
    char gap[CACHE_LINE];
    struct peer_rounds rounds;
    struct anomaly_writer writer;
};

static int bind_columns(struct stepper *stepper, const struct schema *in, const struct schema *keys,
                        struct error *err)
{
    struct peer_stage *stage = (struct peer_stage *)stepper;
    if (peer_rounds_bind(&stage->rounds, in, err) < 0)
        return -1;
    if (in->width == 0)
        return fail(err, "no column holds numbers; check the header and the separator");
    converter_bind(&stage->converter, in, sample_order_now(&stepper->order));
    peer_metrics_bind(&stage->metrics, in);
    if (stage->converter.input_count > 0 && !stage->has_advised)
        stage->has_advised = advise_on_signals(&stage->converter);
    return keys ? anomaly_writer_bind(&stage->writer, keys, err) : 0;
}

static void read_block(void *context, const struct step_block *block)
{
    const struct peer_stage *stage = context;
    signals_of_block(block->workspace, &stage->converter, block, offsetof(struct node, converter));
    for (size_t i = 0; i < block->count; i++) {
        struct step_event *event = block->events[i];
        event->result = peer_readings_take(&((struct node *)event->node)->readings, &stage->metrics,
                                           event, block->workspace, i, block->results);
    }
}

static int queue_event(void *context, const struct step_event *event, struct error *err)
{
    return peer_rounds_take(&((struct peer_stage *)context)->rounds,
                            &((struct node *)event->node)->peer, event, err);
}

static int write_verdict(void *context, const struct queued_row *row, struct anomaly_report *report,
                         struct error *err)
{
    struct peer_stage *stage = context;
    struct step_event step = {
        .keys = row->keys->keys, .key_count = (uint32_t)row->keys->count, .span = row->span};
    anomaly_explain(report, true);
    return anomaly_writer_write(&stage->writer, stepper_keys(&stage->stepper, &step), report, err);
}

static int finish(struct stepper *stepper, struct error *err)
{
    size_t nodes = stepper->order.nodes.count;
    if (nodes > 0 && nodes < LEAST_PEERS)
        note("cannot tell which node is odd among %zu; it takes three, named in the column node",
             nodes);
    return peer_rounds_finish(&((struct peer_stage *)stepper)->rounds, err);
}

static void free_workspace(void *workspace)
{
    signals_free(workspace);
}

static void free_node(struct stepper *stepper, struct stepped_node *stepped)
{
    struct node *node = (struct node *)stepped;
    (void)stepper;
    converter_state_free(&node->converter);
    peer_readings_free(&node->readings);
    peer_node_free(&node->peer);
}

static void release(struct stepper *stepper)
{
    struct peer_stage *stage = (struct peer_stage *)stepper;
    peer_rounds_free(&stage->rounds);
    anomaly_writer_free(&stage->writer);
    peer_metrics_free(&stage->metrics);
    converter_free(&stage->converter);
    free(stage);
}

struct sink *peer_stage_new(const struct peer_options *options, struct sink *next)
{
    static const struct step_handler handler = {
        .events = {1, sizeof(struct signals), read_block, queue_event, free_workspace},
        .bind = bind_columns,
        .finish = finish,
        .free_node = free_node,
        .free = release};
    struct peer_stage *stage = NEW(struct peer_stage, 1);
    stepper_init(&stage->stepper, &handler,
                 (struct step_options){options->signals.period, options->step, options->threads},
                 sizeof(struct node));
    converter_init(&stage->converter, options->signals.size);
    peer_metrics_init(&stage->metrics, &stage->converter, options->by);
    stage->writer = (struct anomaly_writer){.next = next, .reasons = options->reasons};
    stage->rounds = (struct peer_rounds){
        .judge = {write_verdict, stage,
                  .comparison = {.metrics = &stage->metrics, .reasons = options->reasons}},
        .by = options->by};
    return &stage->stepper.sink;
}
