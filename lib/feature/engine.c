#include "feature/engine.h"

#include "base/mem.h"

enum { MAX_LANES = 8 };

/* Many metrics stay constant for hours, so each caches the features of its last constant window.
 * All-zero windows are the commonest, and share one cache for each group. */
struct memo {
    uint64_t bits;
    double *features; /* NULL while empty */
};

struct engine {
    const struct feature_plan *plan;
    struct lanes *lanes;
    struct memo *metric_memos, *zero_memos;
    bool *varies;
    size_t varies_capacity;

    struct metric_window queue[MAX_LANES];
    struct memo *memo_to_fill[MAX_LANES];
    size_t queued;
};

struct engine *engine_new(const struct feature_plan *plan)
{
    struct engine *engine = NEW(struct engine, 1);
    engine->plan = plan;
    engine->lanes = plan->kernels->lanes_new(plan->length);
    engine->metric_memos = NEW(struct memo, plan->metric_count + plan->group_count);
    engine->zero_memos = engine->metric_memos + plan->metric_count;
    return engine;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    for (size_t i = 0; i < engine->plan->metric_count + engine->plan->group_count; i++)
        free(engine->metric_memos[i].features);
    engine->plan->kernels->lanes_free(engine->lanes);
    free(engine->metric_memos);
    free(engine->varies);
    free(engine);
}

static uint64_t first_bits(const struct metric_window *series)
{
    return double_bits(series->samples[0]);
}

static void run_queue(struct engine *engine, const struct program *program)
{
    const struct feature_plan *plan = engine->plan;
    if (engine->queued)
        plan->kernels->run(engine->lanes, program, engine->queue, engine->queued,
                           plan->metric_count);
    for (size_t i = 0; i < engine->queued; i++) {
        struct memo *memo = engine->memo_to_fill[i];
        if (!memo)
            continue;
        memo->bits = first_bits(&engine->queue[i]);
        memcpy(RESIZE(memo->features, program->output_count), engine->queue[i].features,
               program->output_count * sizeof(double));
    }
    engine->queued = 0;
}

static void add_series(struct engine *engine, size_t metric, struct metric_window series,
                       bool varies)
{
    size_t group = engine->plan->group_of[metric];
    const struct program *program = &engine->plan->groups[group].program;
    struct memo *memo = NULL;
    if (!varies) {
        memo = first_bits(&series) ? &engine->metric_memos[metric] : &engine->zero_memos[group];
        if (memo->features && memo->bits == first_bits(&series)) {
            memcpy(series.features, memo->features, program->output_count * sizeof(double));
            return;
        }
    }
    engine->memo_to_fill[engine->queued] = memo;
    engine->queue[engine->queued++] = series;
    if (engine->queued == engine->plan->kernels->lane_count)
        run_queue(engine, program);
}

void engine_run(struct engine *engine, const double *windows, size_t count, double *features)
{
    const struct feature_plan *plan = engine->plan;
    size_t width = plan->metric_count, cells = width * plan->length;
    bool *varies = RESERVE(engine->varies, engine->varies_capacity, count * width);
    for (size_t window = 0; window < count; window++)
        plan->kernels->find_varying(windows + window * cells, plan->length, width,
                                    varies + window * width);
    for (const struct plan_group *group = plan->groups; group < plan->groups + plan->group_count;
         group++) {
        for (size_t window = 0; window < count; window++) {
            for (size_t i = 0; i < group->metric_count; i++) {
                size_t metric = group->metrics[i];
                struct metric_window series = {windows + window * cells + metric,
                                               features + window * plan->output_count +
                                                   plan->offsets[metric]};
                add_series(engine, metric, series, varies[window * width + metric]);
            }
        }
        run_queue(engine, &group->program);
    }
}
