#include "detect/check/check_stage.h"

#include "detect/check/check_row.h"
#include "series/steps/stepper.h"

struct node {
    struct stepped_node stepped;
    struct converter_state converter;
    struct checked_node checks;
    double no_data_since; /* NaN while some check has its signals */
};

struct check_stage {
    struct stepper stepper;
    struct converter converter;
    struct checker checker;
    struct check_writer writer;
    const struct check_options *options;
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
    node->no_data_since = NAN;
}

static void add_sample(struct stepper *stepper, struct stepped_node *stepped, const struct row *row)
{
    struct check_stage *stage = (struct check_stage *)stepper;
    struct node *node = (struct node *)stepped;
    double spacing = stepped->ordered.spacing;
    converter_run(&stage->converter, &node->converter, row, stepped->last_time, spacing);
    checker_add(&stage->checker, &node->checks, row, stepped->last_time, spacing);
}

static bool has_any_signals(const struct check_stage *stage, const struct node *node)
{
    for (size_t i = 0; i < stage->checker.rules->names.count; i++)
        if (node->checks.results[i].coverage != COVERAGE_NONE)
            return true;
    return false;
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
        node->no_data_since =
            has_any_signals(stage, node) ? NAN : fmin(node->no_data_since, step->span.start);
    } else if (step->has_just_stopped) {
        checked_node_interrupt(&stage->checker, &node->checks);
        node->no_data_since = fmin(node->no_data_since, stepped_node_silent_since(stepped));
    }
    /* One sample of counters tells nothing yet, which is no lack of data. */
    if (step->lacks_rates && stage->converter.counter_count > 0 && !isnan(node->no_data_since)) {
        node->no_data_since = NAN;
        return 0;
    }
    struct check_report report = {.keys = stepper_keys(stepper, stepped, step->span),
                                  .end = step->span.end,
                                  .results = stepped->is_silent ? NULL : node->checks.results,
                                  .no_data_since = node->no_data_since};
    if (!stage->options->take_results)
        return check_writer_write(&stage->writer, &report, err);
    stage->options->take_results(stage->options->context, name, step->span, report.results);
    return 0;
}

static void release(struct stepper *stepper)
{
    struct check_stage *stage = (struct check_stage *)stepper;
    converter_free(&stage->converter);
    checker_free(&stage->checker);
    check_writer_free(&stage->writer);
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
                                                .free_node = forget_node,
                                                .free = release};
    struct check_stage *stage = NEW(struct check_stage, 1);
    stepper_init(&stage->stepper, &handler,
                 (struct step_options){options->signals.period, options->step},
                 sizeof(struct node));
    stage->options = options;
    stage->has_advised = options->take_results != NULL;
    converter_init(&stage->converter, options->signals.size);
    stage->checker = (struct checker){.rules = rules, .converter = &stage->converter};
    stage->writer = (struct check_writer){
        .rules = rules, .writes_states = options->writes_states, .next = next};
    return &stage->stepper.sink;
}
