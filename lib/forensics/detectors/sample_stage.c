#include "forensics/detectors/sample_stage.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "detect/baseline/watcher.h"
#include "detect/check/checker.h"
#include "detect/peers/peer_rounds.h"
#include "forensics/detectors/check_runs.h"
#include "forensics/detectors/score_runs.h"
#include "forensics/detectors/tracer.h"
#include "forensics/needed_spans.h"

/* Past this many values in all, the longest traces are averaged over longer steps. */
enum { MOST_CELLS = 32 << 20, FEWEST_ROWS = 128 };

/* The two parts of the work on a node. */
enum { OF_SIGNALS, OF_BASELINE, PARTS };

/* The gaps part what different threads change. */
struct node {
    struct watched_node watched;
    struct score_runs unusual;
    char gap[CACHE_LINE];
    struct converter_state converter;
    struct checked_node checks;
    struct check_runs check_runs;
    struct traced_node traced;
    struct metered_node metered;
    struct peer_readings readings;
    char second_gap[CACHE_LINE];
    size_t number;
    size_t job; /* the open one among the investigation's, plus 1 */
    struct peer_node peer;
    struct score_runs apart;
};

struct workspace {
    struct signals signals;
    struct check_lanes lanes;
    struct watcher watcher;
};

struct sample_stage {
    struct stepper stepper;
    struct investigation *investigation;
    bool runs_detectors, compares_peers;
    struct span detected; /* in which those two run */
    struct converter converter;
    struct checker checker;
    struct tracer tracer;
    struct usage_meter meter; /* only for a job */
    struct watching watching;
    struct metric_columns watched;
    struct peer_metrics compared;
    char gap[CACHE_LINE];
    struct peer_rounds rounds;
    struct node **nodes; /* by number */
    size_t node_count, node_capacity;
    char second_gap[CACHE_LINE];
    size_t most_cells; /* that the traces can have by now */
};

static int bind_columns(struct stepper *stepper, const struct schema *in, const struct schema *keys,
                        struct error *err)
{
    struct sample_stage *stage = (struct sample_stage *)stepper;
    (void)keys;
    converter_bind(&stage->converter, in, sample_order_now(&stepper->order));
    if (checker_bind(&stage->checker, in, err) < 0 ||
        tracer_bind(&stage->tracer, &stage->converter, in, stepper->order.nodes.count, err) < 0)
        return -1;
    if (stage->meter.job)
        usage_meter_bind(&stage->meter, in);
    stage->compares_peers = stage->runs_detectors && stepper->order.keys.job != NOT_FOUND;
    if (stage->compares_peers)
        peer_metrics_bind(&stage->compared, in);
    if (stage->runs_detectors && watch_columns(&stage->watched, stepper, in, err) < 0)
        return -1;
    return peer_rounds_bind(&stage->rounds, in, err);
}

static bool is_detected(const struct sample_stage *stage, const struct step_event *event)
{
    return event->time >= stage->detected.start && event->time <= stage->detected.end;
}

static bool is_compared(const struct sample_stage *stage, const struct step_event *event)
{
    return stage->compares_peers && event->has_company && is_detected(stage, event);
}

static void use_signals(struct sample_stage *stage, const struct step_block *block)
{
    struct workspace *own = block->workspace;
    size_t node_key = stage->stepper.node_key;
    signals_of_block(&own->signals, &stage->converter, block, offsetof(struct node, converter));
    checker_compute(&stage->checker, &own->lanes, &own->signals, block, node_key);
    for (size_t i = 0; i < block->count; i++) {
        struct step_event *event = block->events[i];
        struct node *node = (struct node *)event->node;
        if (checker_take(&stage->checker, &own->lanes, event, event_key(event, node_key),
                         event_key(event, stage->stepper.job_key)) == NEW_VERDICT)
            check_runs_take(&node->check_runs, stage->investigation,
                            checker_results(&stage->checker, event), event->span);
        if (event->row)
            tracer_take(&stage->tracer, &node->traced, event, &own->signals, i);
        if (event->row && stage->meter.job)
            usage_meter_take(&stage->meter, &node->metered, event->row, &own->signals, i);
        if (is_compared(stage, event))
            event->result = peer_readings_take(&node->readings, &stage->compared, event,
                                               &own->signals, i, block->results);
    }
}

static void use_baseline(struct sample_stage *stage, const struct step_block *block)
{
    struct watcher *watcher = &((struct workspace *)block->workspace)->watcher;
    for (size_t i = 0; i < block->count; i++) {
        const struct step_event *event = block->events[i];
        struct anomaly_report report;
        if (event->restarts && !is_detected(stage, event))
            watched_node_restart((struct watched_node *)event->node);
        if (is_detected(stage, event) &&
            watcher_take(watcher, &stage->watched, &stage->watching, event, &report))
            score_runs_take(&((struct node *)event->node)->unusual, stage->investigation,
                            BY_DETECTOR, &report, event->span);
    }
}

static void work(void *context, const struct step_block *block)
{
    struct sample_stage *stage = context;
    if (block->part == OF_SIGNALS)
        use_signals(stage, block);
    else if (stage->runs_detectors)
        use_baseline(stage, block);
}

/* LDMS writes 0 where no job runs. */
static const char *real_job(const char *job)
{
    return same_text(job, "0") ? NULL : job;
}

static void follow_job(struct investigation *investigation, struct node *node, const char *job,
                       const struct step_event *event)
{
    investigation->nodes[node->number].has_idle_samples |= !job;
    if (node->job && !same_text(investigation->jobs.items[node->job - 1].id, job))
        node->job = 0;
    if (!node->job && job && *job) {
        investigation_add_job(investigation, node->number, job,
                              (struct span){event->time, event->time});
        node->job = investigation->jobs.count;
    }
    if (node->job)
        investigation->jobs.items[node->job - 1].span.end = event->time + fmax(event->spacing, 0);
}

static int take_in_order(void *context, const struct step_event *event, struct error *err)
{
    struct sample_stage *stage = context;
    struct node *node = (struct node *)event->node;
    if (event->restarts) {
        node->number =
            investigation_node(stage->investigation, event_key(event, stage->stepper.node_key));
        node->job = 0;
        RESERVE(stage->nodes, stage->node_capacity, node->number + 1)[node->number] = node;
        stage->node_count = max_size(stage->node_count, node->number + 1);
    }
    if (event->row)
        follow_job(stage->investigation, node, real_job(event_key(event, stage->stepper.job_key)),
                   event);
    return is_compared(stage, event) ? peer_rounds_take(&stage->rounds, &node->peer, event, err)
                                     : 0;
}

/* Nodes that run no job are no peers. */
static int take_standing(void *context, const struct queued_row *row, struct anomaly_report *report,
                         struct error *err)
{
    struct investigation *investigation = context;
    struct node *node = (struct node *)((char *)row->node - offsetof(struct node, peer));
    (void)err;
    report = row->keys->group ? report : NULL;
    char **shown = report && !isnan(report->score)
                       ? ranking_add(&investigation->peers, investigation->nodes[node->number].name,
                                     span_length(row->span), is_anomalous(report), report->score)
                       : NULL;
    if (shown)
        replace_text(shown, shown_sentence(investigation, BY_PEERS, report));
    score_runs_take(&node->apart, investigation, BY_PEERS, report, row->span);
    return 0;
}

static size_t cells_of(const struct node *node)
{
    return node->traced.trace.count * node->traced.trace.cells_a_row;
}

static size_t share_of_cells(const struct sample_stage *stage)
{
    return MOST_CELLS / 2 / stage->node_count;
}

static void coarsen_node(void *context, size_t number, unsigned worker)
{
    const struct sample_stage *stage = context;
    struct node *node = stage->nodes[number];
    (void)worker;
    if (cells_of(node) > share_of_cells(stage) && node->traced.trace.count > FEWEST_ROWS)
        trace_coarsen(&node->traced.trace);
}

/* The traces are counted only when all work has been done, so any number of threads coarsen them
 * at the same row. */
static int bound_memory(struct stepper *stepper, struct error *err)
{
    struct sample_stage *stage = (struct sample_stage *)stepper;
    stage->most_cells += stage->tracer.given_count + stage->tracer.column_count;
    if (stage->most_cells <= MOST_CELLS)
        return 0;
    if (sink_flush(&stepper->sink, err) < 0)
        return -1;
    size_t cells = 0, nearly_all = MOST_CELLS - MOST_CELLS / 16;
    for (size_t i = 0; i < stage->node_count; i++)
        cells += cells_of(stage->nodes[i]);
    if (cells > nearly_all)
        parallel_for(stage->investigation->options->threads, stage->node_count, coarsen_node,
                     stage);
    stage->most_cells = cells > nearly_all ? MOST_CELLS / 2 : cells;
    return 0;
}

static void add_detections(struct detection_list *all, const struct detection_list *more)
{
    if (more->count == 0)
        return;
    RESERVE(all->items, all->capacity, all->count + more->count);
    memcpy(all->items + all->count, more->items, more->count * sizeof *more->items);
    all->count += more->count;
}

static void finish_node(void *context, size_t number, unsigned worker)
{
    const struct sample_stage *stage = context;
    struct node *node = stage->nodes[number];
    struct node_record *record = &stage->investigation->nodes[number];
    (void)worker;
    check_runs_finish(&node->check_runs, stage->investigation);
    score_runs_close(&node->unusual, stage->investigation);
    score_runs_close(&node->apart, stage->investigation);
    add_detections(&record->detections, &node->check_runs.detections);
    add_detections(&record->detections, &node->unusual.detections);
    add_detections(&record->detections, &node->apart.detections);
    record->coverage = node->check_runs.coverage;
    node->check_runs.coverage = NULL;
    record->trace = traced_node_finish(&node->traced);
}

static int finish(struct stepper *stepper, struct error *err)
{
    struct sample_stage *stage = (struct sample_stage *)stepper;
    struct investigation *investigation = stage->investigation;
    if (peer_rounds_finish(&stage->rounds, err) < 0)
        return -1;
    parallel_for(investigation->options->threads, stage->node_count, finish_node, stage);
    for (size_t i = 0; i < stage->node_count; i++)
        job_usage_add(&investigation->usage, &stage->nodes[i]->metered, i);
    investigation->mistimed_rows += stepper->order.skipped;
    return 0;
}

static void free_workspace(void *workspace)
{
    struct workspace *own = workspace;
    signals_free(&own->signals);
    check_lanes_free(&own->lanes);
    watcher_free(&own->watcher);
}

static void free_node(struct stepper *stepper, struct stepped_node *stepped)
{
    const struct checker *checker = &((struct sample_stage *)stepper)->checker;
    struct node *node = (struct node *)stepped;
    watched_node_free(&node->watched);
    score_runs_free(&node->unusual);
    converter_state_free(&node->converter);
    checked_node_free(checker, &node->checks);
    check_runs_free(&node->check_runs, checker->rules->names.count);
    traced_node_free(&node->traced);
    metered_node_free(&node->metered);
    peer_readings_free(&node->readings);
    peer_node_free(&node->peer);
    score_runs_free(&node->apart);
}

static void release(struct stepper *stepper)
{
    struct sample_stage *stage = (struct sample_stage *)stepper;
    peer_rounds_free(&stage->rounds);
    peer_metrics_free(&stage->compared);
    metric_columns_free(&stage->watched);
    usage_meter_free(&stage->meter);
    tracer_free(&stage->tracer);
    checker_free(&stage->checker);
    converter_free(&stage->converter);
    free(stage->nodes);
    free(stage);
}

static struct watching watching_for(const struct forensics_options *options)
{
    double leniency = USUAL_THRESHOLD / options->threshold;
    double false_alarms =
        fmin(fmax(USUAL_FALSE_ALARMS * leniency * leniency, USUAL_FALSE_ALARMS), 24);
    return (struct watching){{strictness_for(false_alarms), DAY_SECONDS}, MOST_BLAMED};
}

struct sink *sample_stage_new(struct investigation *investigation, bool runs_detectors)
{
    static const struct step_handler handler = {
        .events = {PARTS, sizeof(struct workspace), work, take_in_order, free_workspace},
        .bind = bind_columns,
        .after_sample = bound_memory,
        .finish = finish,
        .free_node = free_node,
        .free = release};
    const struct forensics_options *options = investigation->options;
    struct sample_stage *stage = NEW(struct sample_stage, 1);
    stepper_init(&stage->stepper, &handler,
                 (struct step_options){options->signals.period, .threads = options->threads},
                 sizeof(struct node));
    stage->stepper.keeps_nodes = true;
    stage->investigation = investigation;
    stage->runs_detectors = runs_detectors;
    stage->detected = span_to_detect(options);
    converter_init(&stage->converter, options->signals.size);
    expect_devices(&stage->converter, &investigation->rules);
    stage->checker = (struct checker){&investigation->rules, &stage->converter,
                                      .offset = offsetof(struct node, checks)};
    tracer_init(&stage->tracer, investigation);
    if (options->job)
        usage_meter_init(&stage->meter, options->job);
    stage->watching = watching_for(options);
    peer_metrics_init(&stage->compared, &stage->converter, NULL);
    stage->rounds.judge =
        (struct peer_judge){take_standing, investigation,
                            .comparison = {.metrics = &stage->compared, .reasons = MOST_BLAMED}};
    return &stage->stepper.sink;
}
