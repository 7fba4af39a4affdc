#include "feature/plan.h"

#include "base/buf.h"

/* Longer windows use narrow vectors, as the intermediates of many lanes would take much memory and
 * fit no cache. */
enum { LONG_WINDOW = 1 << 16 };

struct requested_feature {
    struct feature feature;
    size_t output;
};

static int compare_from(const struct feature *a, const struct feature *b, size_t first_parameter)
{
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    for (size_t i = MAX_PARAMETERS; i-- > first_parameter;)
        if (a->arguments[i] != b->arguments[i])
            return a->arguments[i] < b->arguments[i] ? -1 : 1;
    return 0;
}

static int compare_features(const void *a, const void *b)
{
    return compare_from(&((const struct requested_feature *)a)->feature,
                        &((const struct requested_feature *)b)->feature, 0);
}

static void compile(struct program *program, const struct names *features,
                    const struct kernels *kernels)
{
    size_t count = features->count;
    struct requested_feature *wanted = NEW(struct requested_feature, count);
    for (size_t i = 0; i < count; i++) {
        struct error err;
        if (feature_parse(kernels, features->items[i], &wanted[i].feature, &err) < 0)
            abort(); /* every name has been parsed before, or comes from the table */
        wanted[i].output = i;
    }
    qsort(wanted, count, sizeof *wanted, compare_features);
    *program = (struct program){NEW(struct step, count), NEW(struct call, count), 0, count};
    for (size_t i = 0; i < count; i++) {
        const struct feature *feature = &wanted[i].feature;
        memcpy(program->calls[i].arguments, feature->arguments, sizeof feature->arguments);
        program->calls[i].output = wanted[i].output;
        unsigned joint = feature->calculator->joint;
        if (i == 0 || !joint || compare_from(&wanted[i - 1].feature, feature, joint) != 0)
            program->steps[program->step_count++] =
                (struct step){feature->calculator, &program->calls[i], 0};
        program->steps[program->step_count - 1].call_count++;
    }
    free(wanted);
}

static struct feature_plan *plan_new(size_t metric_count, size_t length)
{
    enum cpu_level level = cpu_level();
    struct feature_plan *plan = NEW(struct feature_plan, 1);
    *plan = (struct feature_plan){
        .kernels = kernels_at(length > LONG_WINDOW && level > CPU_PORTABLE ? CPU_PORTABLE : level),
        .length = length,
        .metric_count = metric_count,
        .offsets = NEW(size_t, metric_count),
        .group_of = NEW(size_t, metric_count),
        .groups = NEW(struct plan_group, metric_count),
    };
    return plan;
}

static struct feature_plan *finish(struct feature_plan *plan)
{
    for (size_t metric = 0; metric < plan->metric_count; metric++)
        plan->groups[plan->group_of[metric]].metric_count++;
    for (struct plan_group *group = plan->groups; group < plan->groups + plan->group_count;
         group++) {
        compile(&group->program, &group->features, plan->kernels);
        group->metrics = NEW(size_t, group->metric_count);
        group->metric_count = 0;
    }
    for (size_t metric = 0; metric < plan->metric_count; metric++) {
        struct plan_group *group = &plan->groups[plan->group_of[metric]];
        group->metrics[group->metric_count++] = metric;
        plan->offsets[metric] = plan->output_count;
        plan->output_count += group->features.count;
    }
    return plan;
}

struct feature_plan *feature_plan_for_sets(unsigned sets, size_t metric_count, size_t length)
{
    struct feature_plan *plan = plan_new(metric_count, length);
    plan->group_count = 1;
    feature_names_in(sets, &plan->groups[0].features);
    return finish(plan);
}

struct feature_plan *feature_plan_for_columns(const struct schema *columns,
                                              const struct schema *metrics, size_t length)
{
    struct feature_plan *plan = plan_new(metrics->count, length);
    struct names *features = NEW(struct names, metrics->count), lists = {0};
    for (size_t i = 0; i < columns->count; i++) {
        struct error err;
        const char *column = columns->columns[i].name, *feature = feature_of_column(column, &err);
        char *metric = mem_text(column, (size_t)(feature - column) - 2);
        names_add(&features[schema_cell(metrics, metric)], feature);
        free(metric);
    }
    for (size_t metric = 0; metric < metrics->count; metric++) {
        struct buf list = {0};
        for (size_t i = 0; i < features[metric].count; i++) {
            buf_add_text(&list, features[metric].items[i]);
            buf_add_char(&list, '\n');
        }
        plan->group_of[metric] = names_add(&lists, buf_text(&list));
        if (plan->group_of[metric] == plan->group_count)
            plan->groups[plan->group_count++].features = features[metric];
        else
            names_free(&features[metric]);
        buf_free(&list);
    }
    names_free(&lists);
    free(features);
    return finish(plan);
}

void feature_plan_free(struct feature_plan *plan)
{
    if (!plan)
        return;
    for (struct plan_group *group = plan->groups; group < plan->groups + plan->group_count;
         group++) {
        free(group->program.steps);
        free(group->program.calls);
        names_free(&group->features);
        free(group->metrics);
    }
    free(plan->groups);
    free(plan->offsets);
    free(plan->group_of);
    free(plan);
}
