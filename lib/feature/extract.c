#include "feature/extract.h"

#include "base/limits.h"
#include "feature/engine.h"

/* With selected columns a group has few metrics, so it takes many windows to fill the lanes. */
enum { WINDOWS_TO_FILL_LANES = 32 };

struct extractor {
    const struct extract_options *options;
    unsigned sets, threads;
    struct schema *metrics;
    struct feature_plan *plan;
    struct engine **engines;
};

static void drop_plan(struct extractor *extractor)
{
    for (unsigned i = 0; i < extractor->threads; i++) {
        engine_free(extractor->engines[i]);
        extractor->engines[i] = NULL;
    }
    feature_plan_free(extractor->plan);
    extractor->plan = NULL;
}

static int add_feature_columns(struct schema *out, const struct extractor *extractor,
                               const struct binding *inputs, struct error *err)
{
    const struct feature_plan *plan = extractor->plan;
    if (plan->output_count > MAX_COLUMNS)
        return fail(
            err, "%zu features would pass the limit of %d columns; use fewer metrics, or --select",
            plan->output_count, MAX_COLUMNS);
    struct buf name = {0};
    int status = 0;
    for (size_t metric = 0; metric < plan->metric_count; metric++) {
        const struct names *features = &plan->groups[plan->group_of[metric]].features;
        for (size_t i = 0; i < features->count && status == 0; i++) {
            name.length = 0;
            buf_add_text(&name, extractor->metrics->columns[metric].name);
            buf_add_text(&name, "__");
            buf_add_text(&name, features->items[i]);
            const struct column *input = inputs->columns[metric];
            status = schema_add(out, buf_text(&name), TYPE_DOUBLE,
                                (input ? input : &extractor->metrics->columns[metric])->role, err);
        }
    }
    buf_free(&name);
    return status;
}

static struct schema *prepare(void *context, const struct schema *in, struct binding *inputs,
                              struct error *err)
{
    struct extractor *extractor = context;
    const struct extract_options *options = extractor->options;
    if (schema_expect(in, KIND_WINDOWS, err) < 0)
        return NULL;
    if (!options->wanted) {
        schema_release(extractor->metrics);
        if (!(extractor->metrics = schema_of_metrics(in, err)))
            return NULL;
    }
    if (binding_conform(inputs, extractor->metrics, in, text_or(options->owner, "the input"), err) <
        0)
        return NULL;
    drop_plan(extractor);
    extractor->plan =
        options->wanted
            ? feature_plan_for_columns(options->wanted, extractor->metrics, in->depth)
            : feature_plan_for_sets(extractor->sets, extractor->metrics->count, in->depth);
    struct schema *out = schema_with_keys_of(in, KIND_FEATURES);
    recipe_set_text(&out->recipe, RECIPE_FEATURES, options->wanted ? "selected" : options->sets);
    recipe_set_number(&out->recipe, RECIPE_DEFINITIONS, FEATURE_DEFINITIONS);
    if (add_feature_columns(out, extractor, inputs, err) == 0 &&
        recipe_check(&out->recipe, &extractor->metrics->recipe,
                     text_or(options->owner, "the input"), err) == 0)
        return out;
    schema_release(out);
    return NULL;
}

static void compute(void *context, unsigned worker, const struct batch *batch)
{
    struct extractor *extractor = context;
    if (!extractor->engines[worker])
        extractor->engines[worker] = engine_new(extractor->plan);
    engine_run(extractor->engines[worker], batch->inputs, batch->rows, batch->outputs);
}

static int extractor_init(struct extractor *extractor, const struct extract_options *options,
                          unsigned threads, struct error *err)
{
    *extractor = (struct extractor){.options = options, .threads = threads};
    if (options->wanted ? !(extractor->metrics = metrics_of_features(options->wanted, err))
                        : feature_sets_parse(options->sets, &extractor->sets, err) < 0)
        return -1;
    extractor->engines = NEW(struct engine *, threads);
    return 0;
}

static void extractor_free(struct extractor *extractor)
{
    drop_plan(extractor);
    free(extractor->engines);
    schema_release(extractor->metrics);
}

int extract_features(const struct extract_options *options, struct reader *in, struct writer *out,
                     unsigned threads, struct error *err)
{
    struct extractor extractor;
    if (extractor_init(&extractor, options, threads, err) < 0)
        return -1;
    struct transform transform = {.context = &extractor,
                                  .least_rows = options->wanted ? WINDOWS_TO_FILL_LANES : 1,
                                  .prepare = prepare,
                                  .compute = compute};
    int status = transform_run(&transform, in, out, threads, err);
    extractor_free(&extractor);
    return status;
}

struct extractor_stage {
    struct sink sink;
    struct sink *next;
    struct extractor extractor;
    struct binding inputs;
    struct schema *schema;
    struct field *keys;
    double *window, *features;
};

static int take_header(struct sink *sink, const struct schema *in, struct error *err)
{
    struct extractor_stage *stage = (struct extractor_stage *)sink;
    schema_release(stage->schema);
    if (!(stage->schema = prepare(&stage->extractor, in, &stage->inputs, err)))
        return -1;
    RESIZE(stage->keys, stage->schema->field_count);
    RESIZE(stage->window, stage->inputs.count * in->depth);
    RESIZE(stage->features, stage->schema->width);
    return sink_header(stage->next, stage->schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct extractor_stage *stage = (struct extractor_stage *)sink;
    const void *cells = row->cells;
    bool in_place = stage->inputs.identity && (uintptr_t)cells % sizeof(double) == 0;
    for (size_t sample = 0; sample < row->schema->depth && !in_place; sample++)
        binding_gather(&stage->inputs, row->cells + sample * row->schema->width,
                       stage->window + sample * stage->inputs.count);
    compute(&stage->extractor, 0,
            &(struct batch){
                .rows = 1, .inputs = in_place ? cells : stage->window, .outputs = stage->features});
    row_copy_keys(row, stage->keys);
    return sink_row(stage->next,
                    &(struct row){stage->schema, stage->keys, as_cells(stage->features)}, err);
}

static void release(struct sink *sink)
{
    struct extractor_stage *stage = (struct extractor_stage *)sink;
    extractor_free(&stage->extractor);
    binding_free(&stage->inputs);
    schema_release(stage->schema);
    free(stage->keys);
    free(stage->window);
    free(stage->features);
    free(stage);
}

struct sink *extractor_new(const struct extract_options *options, struct sink *next,
                           struct error *err)
{
    struct extractor extractor;
    if (extractor_init(&extractor, options, 1, err) < 0)
        return NULL;
    struct extractor_stage *stage = NEW(struct extractor_stage, 1);
    *stage =
        (struct extractor_stage){.sink = {.header = take_header, .row = take_row, .free = release},
                                 .next = next,
                                 .extractor = extractor};
    return &stage->sink;
}
