#include "detect/check/check_stage.h"

#include "base/note.h"
#include "detect/check/check_row.h"
#include "detect/check/event_faults.h"
#include "series/steps/stepper.h"

struct node {
    struct stepped_node stepped;
    struct converter_state converter;
    struct checked_node checks;
    struct event_faults events;
    double told_until; /* the end of its latest row */
};

struct workspace {
    struct signals signals;
    struct check_lanes lanes;
    struct check_draft draft;
};

struct check_stage {
    struct stepper stepper;
    struct converter converter;
    struct checker checker;
    struct check_writer writer;
    const struct check_options *options;
    /* These three are for the events of logs. */
    struct node *latest;        /* that has given a sample */
    struct check_result *shown; /* a node's results, with those of its events in their places */
    struct check_draft draft;
    bool has_advised;
};

static int bind_columns(struct stepper *stepper, const struct schema *in, const struct schema *keys,
                        struct error *err)
{
    struct check_stage *stage = (struct check_stage *)stepper;
    converter_bind(&stage->converter, in, sample_order_now(&stepper->order));
    stage->has_advised = stage->has_advised || advise_on_signals(&stage->converter);
    if (checker_bind(&stage->checker, in, err) < 0)
        return -1;
    return keys && stage->writer.next ? check_writer_bind(&stage->writer, keys, err) : 0;
}

static void free_node(struct stepper *stepper, struct stepped_node *stepped)
{
    struct node *node = (struct node *)stepped;
    converter_state_free(&node->converter);
    checked_node_free(&((struct check_stage *)stepper)->checker, &node->checks);
    event_faults_free(&node->events);
}

static const char *name_of(const struct check_stage *stage, struct node *node)
{
    struct step_event present = stepper_present(&stage->stepper, &node->stepped);
    return event_key(&present, stage->stepper.node_key);
}

static bool is_alone(const struct check_stage *stage)
{
    return !stage->options->has_several_nodes && stage->stepper.order.nodes.count <= 1;
}

/* Takes the node's events up to its next new fault, and returns the time of that; or NaN. The boot
 * before the first sample is no news. */
static double take_events(struct check_stage *stage, struct node *node, double before)
{
    const char *name = name_of(stage, node);
    struct event event;
    while (event_feed_next(stage->options->events, name, is_alone(stage), before, &event)) {
        if (same_text(event.texts[EVENT_KIND], "boot") && event.time < node->stepped.first_time)
            event.texts[EVENT_VERDICT] = NULL;
        if (event_faults_take(&node->events, stage->checker.rules, name, &event))
            return event.time;
    }
    return NAN;
}

static bool has_any_signals(const struct check_stage *stage, const struct check_result *results)
{
    for (size_t i = 0; i < stage->checker.rules->names.count; i++)
        if (results[i].coverage != COVERAGE_NONE)
            return true;
    return false;
}

/* `own` is NULL if no sample has come. So is the result, unless some event then holds. */
static struct check_result *with_events(struct check_stage *stage, struct event_faults *events,
                                        const char *node, struct check_result *own, double time)
{
    const struct rules *rules = stage->checker.rules;
    /* A quiet log does not make a node healthy whose samples say nothing. */
    bool has_log = own && has_any_signals(stage, own) &&
                   event_feed_covers(stage->options->events, node, is_alone(stage));
    for (size_t i = 0; i < rules->names.count; i++) {
        stage->shown[i] = own ? own[i] : (struct check_result){0};
        if (rules->checks[i].count == 0 && has_log)
            stage->shown[i].coverage = COVERAGE_FULL;
    }
    event_faults_show(events, time, stage->shown);
    for (size_t i = 0; i < rules->names.count && !own; i++)
        if (is_fault(stage->shown[i].assessment))
            return stage->shown;
    return own ? stage->shown : NULL;
}

static bool is_wanted(const struct check_stage *stage, const struct step_event *event)
{
    return !stage->options->since || event->span.end > stage->options->since;
}

static int write_report(struct check_stage *stage, const struct field *keys,
                        const struct check_report *report, struct error *err)
{
    struct row row = check_row_of(&stage->writer, &stage->draft, report);
    return check_writer_write(&stage->writer, keys, &row, err);
}

/* A row that an event has called for takes the start of its step. */
static int write_with_events(struct check_stage *stage, struct step_event step,
                             struct check_result *own, struct error *err)
{
    struct node *node = (struct node *)step.node;
    if (node->told_until < step.span.end)
        step.span.start = fmax(step.span.start, node->told_until);
    node->told_until = step.span.end;
    if (!is_wanted(stage, &step))
        return 0;
    const char *name = event_key(&step, stage->stepper.node_key);
    struct check_report report = {step.span.end,
                                  with_events(stage, &node->events, name, own, step.span.start),
                                  node->checks.no_data_since};
    return write_report(stage, stepper_keys(&stage->stepper, &step), &report, err);
}

static int write_between_steps(struct check_stage *stage, struct node *node, struct span span,
                               struct check_result *own, struct error *err)
{
    struct step_event step = stepper_present(&stage->stepper, &node->stepped);
    step.span = span;
    return write_with_events(stage, step, own, err);
}

/* A new fault in a log does not wait for the step to end. */
static int tell_events(struct stepper *stepper, struct error *err)
{
    struct check_stage *stage = (struct check_stage *)stepper;
    if (!stage->options->events)
        return 0;
    struct node *node = stage->latest;
    const struct step_clock *clock = &node->stepped.clock;
    struct span span = {clock->start, node->stepped.last_time + clock->period};
    if (node->stepped.samples == 0 || clock->count < 2 || span.end >= clock->end)
        return 0;
    double latest = NAN;
    for (double time; !isnan(time = take_events(stage, node, span.end));)
        latest = time;
    return latest >= node->stepped.first_time
               ? write_between_steps(stage, node, span, node->checks.results, err)
               : 0;
}

static void follow_logs(struct check_stage *stage, const struct signals *signals,
                        const struct step_event *event)
{
    struct node *node = stage->latest = (struct node *)event->node;
    if (event->restarts) {
        event_faults_free(&node->events);
        node->told_until = NAN;
    }
    event_feed_poll(stage->options->events);
    if (*signal_lanes(signals, stage->converter.restarts, 0) > 0)
        event_faults_end_boot(&node->events, event->time - event->spacing + event->period);
}

static struct row *draft_row(const struct check_stage *stage, const struct step_block *block,
                             const struct step_event *event)
{
    struct check_report report = {event->span.end, checker_results(&stage->checker, event),
                                  ((const struct node *)event->node)->checks.no_data_since};
    struct row row =
        check_row_of(&stage->writer, &((struct workspace *)block->workspace)->draft, &report);
    return row_copy_into(arena_take(block->results, row_bytes(&row)), &row);
}

static bool is_direct(const struct check_options *options)
{
    return options->events || options->take_results;
}

/* An event with a verdict gets its row as the result; or its node, if the write reads that. */
static void check_block(void *context, const struct step_block *block)
{
    struct check_stage *stage = context;
    struct workspace *own = block->workspace;
    size_t node_key = stage->stepper.node_key;
    signals_of_block(&own->signals, &stage->converter, block, offsetof(struct node, converter));
    checker_compute(&stage->checker, &own->lanes, &own->signals, block, node_key);
    if (stage->options->events && block->events[0]->row)
        follow_logs(stage, &own->signals, block->events[0]);
    struct row *row = NULL;
    for (size_t i = 0; i < block->count; i++) {
        struct step_event *event = block->events[i];
        enum check_news news =
            checker_take(&stage->checker, &own->lanes, event, event_key(event, node_key),
                         event_key(event, stage->stepper.job_key));
        row = news == NEW_VERDICT ? NULL : row;
        if (news != NO_VERDICT && is_direct(stage->options))
            event->result = event->node;
        else if (news != NO_VERDICT && is_wanted(stage, event))
            event->result = row = row ? row : draft_row(stage, block, event);
    }
}

static int write_verdict(void *context, const struct step_event *event, struct error *err)
{
    struct check_stage *stage = context;
    const struct check_options *options = stage->options;
    if (!event->result)
        return 0;
    if (!is_direct(options))
        return check_writer_write(&stage->writer, stepper_keys(&stage->stepper, event),
                                  event->result, err);
    struct check_result *results = checker_results(&stage->checker, event);
    if (options->take_results) {
        options->take_results(options->context, event_key(event, stage->stepper.node_key),
                              event->span, results);
        return 0;
    }
    while (!isnan(take_events(stage, event->result, event->span.end)))
        continue;
    return write_with_events(stage, *event, results, err);
}

static void free_workspace(void *workspace)
{
    struct workspace *own = workspace;
    signals_free(&own->signals);
    check_lanes_free(&own->lanes);
    check_draft_free(&own->draft);
}

/* With no samples, each fault in the logs is a row of an instant. */
static int tell_events_alone(struct check_stage *stage, struct error *err)
{
    struct schema *keys = schema_new(KIND_SAMPLES);
    for (const char *const *name = (const char *const[]){"node", "job", "start", "end", NULL};
         *name; name++)
        schema_append(keys, *name, key_type(*name), ROLE_KEY);
    int status = check_writer_bind(&stage->writer, keys, err);
    schema_release(keys);
    if (event_feed_left_over(stage->options->events) == 0)
        note("there are no samples, and the logs tell of no fault; tsevents lists their events");
    struct event_faults faults = {0};
    char *node = NULL;
    for (struct event event;
         status == 0 && event_feed_next_of_any(stage->options->events, &event);) {
        if (!same_text(node, event.texts[EVENT_NODE]))
            event_faults_free(&faults);
        replace_text(&node, event.texts[EVENT_NODE]);
        if (!event_faults_take(&faults, stage->checker.rules, node, &event))
            continue;
        const struct field fields[] = {
            {node, NAN}, MISSING_FIELD, {NULL, event.time}, {NULL, event.time}};
        struct check_report report = {event.time,
                                      with_events(stage, &faults, node, NULL, event.time), NAN};
        status = write_report(stage, fields, &report, err);
    }
    event_faults_free(&faults);
    free(node);
    return status;
}

/* So is each that comes after its node's last sample, as a panic does. */
static int finish(struct stepper *stepper, struct error *err)
{
    struct check_stage *stage = (struct check_stage *)stepper;
    if (!stage->options->events)
        return 0;
    if (stepper->order.nodes.count == 0)
        return tell_events_alone(stage, err);
    for (struct series *series = stepper->order.nodes.oldest; series; series = series->newer)
        for (double time; !isnan(time = take_events(stage, series->state, INFINITY));)
            if (write_between_steps(stage, series->state, (struct span){time, time}, NULL, err) < 0)
                return -1;
    size_t left = event_feed_left_over(stage->options->events);
    if (left > 0)
        note("left out %zu event%s of no node of the samples; name a log's node as NODE=FILE", left,
             plural(left));
    return 0;
}

static void release(struct stepper *stepper)
{
    struct check_stage *stage = (struct check_stage *)stepper;
    converter_free(&stage->converter);
    checker_free(&stage->checker);
    check_writer_free(&stage->writer);
    check_draft_free(&stage->draft);
    free(stage->shown);
    free(stage);
}

struct sink *check_stage_new(const struct rules *rules, const struct check_options *options,
                             struct sink *next)
{
    static const struct step_handler handler = {
        .events = {1, sizeof(struct workspace), check_block, write_verdict, free_workspace},
        .bind = bind_columns,
        .after_sample = tell_events,
        .finish = finish,
        .free_node = free_node,
        .free = release};
    struct check_stage *stage = NEW(struct check_stage, 1);
    stepper_init(&stage->stepper, &handler,
                 (struct step_options){options->signals.period, options->step,
                                       is_direct(options) ? 0 : options->threads},
                 sizeof(struct node));
    stage->options = options;
    stage->has_advised = options->take_results != NULL;
    converter_init(&stage->converter, options->signals.size);
    expect_devices(&stage->converter, rules);
    stage->shown = NEW(struct check_result, rules->names.count);
    stage->checker = (struct checker){.rules = rules,
                                      .converter = &stage->converter,
                                      .takes_shortcuts = options->takes_shortcuts,
                                      .offset = offsetof(struct node, checks)};
    stage->writer = (struct check_writer){.rules = rules,
                                          .writes_states = options->writes_states,
                                          .writes_detail = options->writes_detail,
                                          .next = next};
    return &stage->stepper.sink;
}
