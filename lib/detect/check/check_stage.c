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
    double told_until;    /* the end of its latest row */
    double no_data_since; /* NaN while some check has its signals */
};

struct check_stage {
    struct stepper stepper;
    struct converter converter;
    struct checker checker;
    struct check_writer writer;
    const struct check_options *options;
    struct node *latest;        /* that has given a sample */
    struct check_result *shown; /* a node's results, with those of its events in their places */
    size_t node_key;
    bool has_advised;
};

static int bind_columns(struct stepper *stepper, const struct schema *in, const struct schema *keys,
                        struct error *err)
{
    struct check_stage *stage = (struct check_stage *)stepper;
    stage->node_key = names_find(&stepper->keys, "node");
    converter_bind(&stage->converter, in);
    stage->has_advised = stage->has_advised || advise_on_signals(&stage->converter);
    if (checker_bind(&stage->checker, in, err) < 0)
        return -1;
    return keys && stage->writer.next ? check_writer_bind(&stage->writer, keys, err) : 0;
}

static void forget_node(struct stepper *stepper, struct stepped_node *stepped)
{
    struct node *node = (struct node *)stepped;
    converter_state_free(&node->converter);
    checked_node_free(&((struct check_stage *)stepper)->checker, &node->checks);
    event_faults_free(&node->events);
    node->no_data_since = node->told_until = NAN;
}

static void add_sample(struct stepper *stepper, struct stepped_node *stepped, const struct row *row)
{
    struct check_stage *stage = (struct check_stage *)stepper;
    struct node *node = (struct node *)stepped;
    double spacing = stepped->ordered.spacing;
    converter_run(&stage->converter, &node->converter, row, stepped->last_time, spacing);
    checker_add(&stage->checker, &node->checks, row, stepped->last_time, spacing);
    stage->latest = node;
    if (!stage->options->events)
        return;
    event_feed_poll(stage->options->events);
    if (*converter_value(&stage->converter, stage->converter.restarts, 0) > 0)
        event_faults_end_boot(&node->events, stepped->last_time - spacing + stepped->clock.period);
}

static bool is_alone(const struct check_stage *stage)
{
    return !stage->options->has_several_nodes && stage->stepper.order.nodes.count <= 1;
}

/* Takes the node's events up to its next new fault, and returns the time of that; or NaN. The boot
 * before the first sample is no news. */
static double take_events(struct check_stage *stage, struct node *node, double before)
{
    const char *name = stepped_node_key(&node->stepped, stage->node_key);
    struct event event;
    while (stage->options->events &&
           event_feed_next(stage->options->events, name, is_alone(stage), before, &event)) {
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
    if (!stage->options->events)
        return own;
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

/* A row that an event has called for takes the start of its step. */
static int write_row(struct check_stage *stage, struct node *node, struct span span,
                     struct check_result *own, struct error *err)
{
    span.start = node->told_until < span.end ? fmax(span.start, node->told_until) : span.start;
    node->told_until = span.end;
    if (stage->options->since && span.end <= stage->options->since)
        return 0;
    const char *name = stepped_node_key(&node->stepped, stage->node_key);
    struct check_report report = {.keys = stepper_keys(&stage->stepper, &node->stepped, span),
                                  .end = span.end,
                                  .results =
                                      with_events(stage, &node->events, name, own, span.start),
                                  .no_data_since = node->no_data_since};
    return check_writer_write(&stage->writer, &report, err);
}

/* A new fault in a log does not wait for the step to end. */
static int tell_events(struct stepper *stepper, struct error *err)
{
    struct check_stage *stage = (struct check_stage *)stepper;
    struct node *node = stage->latest;
    const struct step_clock *clock = &node->stepped.clock;
    struct span span = {clock->start, node->stepped.last_time + clock->period};
    if (!stage->options->events || node->stepped.samples == 0 || clock->count < 2 ||
        span.end >= clock->end)
        return 0;
    double latest = NAN;
    for (double time; !isnan(time = take_events(stage, node, span.end));)
        latest = time;
    return latest >= node->stepped.first_time
               ? write_row(stage, node, span, node->checks.results, err)
               : 0;
}

/* A step with no sample keeps the verdict of the one before, until the samples are overdue. */
static int close_step(struct stepper *stepper, struct stepped_node *stepped,
                      const struct step *step, struct error *err)
{
    struct check_stage *stage = (struct check_stage *)stepper;
    struct node *node = (struct node *)stepped;
    const char *name = stepped_node_key(stepped, stage->node_key);
    if (step->samples > 0) {
        checker_judge(&stage->checker, &node->checks, step->span.start, stepped->clock.step, name,
                      stepped_node_key(stepped, stepper->job_key));
        node->no_data_since = has_any_signals(stage, node->checks.results)
                                  ? NAN
                                  : fmin(node->no_data_since, step->span.start);
    } else if (step->has_just_stopped) {
        checked_node_interrupt(&stage->checker, &node->checks);
        node->no_data_since = fmin(node->no_data_since, stepped_node_silent_since(stepped));
    }
    /* One sample of counters tells nothing yet, which is no lack of data. */
    if (step->lacks_rates && stage->converter.counter_count > 0 && !isnan(node->no_data_since)) {
        node->no_data_since = NAN;
        return 0;
    }
    struct check_result *results = stepped->is_silent ? NULL : node->checks.results;
    if (stage->options->take_results) {
        stage->options->take_results(stage->options->context, name, step->span, results);
        return 0;
    }
    while (!isnan(take_events(stage, node, step->span.end)))
        continue;
    return write_row(stage, node, step->span, results, err);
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
        struct check_report report = {fields, event.time,
                                      with_events(stage, &faults, node, NULL, event.time), NAN};
        status = check_writer_write(&stage->writer, &report, err);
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
            if (write_row(stage, series->state, (struct span){time, time}, NULL, err) < 0)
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
    free(stage->shown);
    free(stage);
}

const struct converter *check_stage_converter(const struct sink *stage)
{
    return &((const struct check_stage *)stage)->converter;
}

struct sink *check_stage_new(const struct rules *rules, const struct check_options *options,
                             struct sink *next)
{
    static const struct step_handler handler = {.bind = bind_columns,
                                                .restart = forget_node,
                                                .add = add_sample,
                                                .close = close_step,
                                                .after_sample = tell_events,
                                                .finish = finish,
                                                .free_node = forget_node,
                                                .free = release};
    struct check_stage *stage = NEW(struct check_stage, 1);
    stepper_init(&stage->stepper, &handler,
                 (struct step_options){options->signals.period, options->step},
                 sizeof(struct node));
    stage->options = options;
    stage->has_advised = options->take_results != NULL;
    converter_init(&stage->converter, options->signals.size);
    for (size_t i = 0; i < rules->expectation_count; i++) {
        const struct expectation *own = &rules->expectations[i];
        if (own->device)
            list_add(&stage->converter.expected[expected_device_kind(own->kind)], own->device);
    }
    stage->shown = NEW(struct check_result, rules->names.count);
    stage->checker = (struct checker){.rules = rules,
                                      .converter = &stage->converter,
                                      .takes_shortcuts = options->takes_shortcuts};
    stage->writer = (struct check_writer){.rules = rules,
                                          .writes_states = options->writes_states,
                                          .writes_detail = options->writes_detail,
                                          .next = next};
    return &stage->stepper.sink;
}
