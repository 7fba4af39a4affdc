#include "learn/model.h"

struct model *model_new(const struct dataset *data, const char *learner)
{
    const struct names *classes = &data->examples.classes;
    struct model *model = NEW(struct model, 1);
    model->columns = schema_copy(data->examples.columns);
    recipe_set_text(&model->columns->recipe, RECIPE_LEARNER, learner);
    for (size_t i = 0; i < classes->count; i++)
        names_add(&model->classes, classes->items[i]);
    model->class_rows = NEW(double, classes->count);
    struct column_facts *facts = model->facts = NEW(struct column_facts, data->width);
    for (size_t i = 0; i < data->width; i++)
        facts[i] = (struct column_facts){INFINITY, -INFINITY, 0};
    for (size_t row = 0; row < data->rows; row++) {
        const double *values = data->values + row * data->width;
        model->class_rows[data->classes[row]]++;
        for (size_t i = 0; i < data->width; i++) {
            facts[i].min =
                values[i] < facts[i].min && isfinite(values[i]) ? values[i] : facts[i].min;
            facts[i].max =
                values[i] > facts[i].max && isfinite(values[i]) ? values[i] : facts[i].max;
        }
    }
    for (size_t i = 0; i < data->width; i++)
        if (facts[i].min > facts[i].max)
            facts[i].min = facts[i].max = NAN;
    return model;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->tree_count; i++)
        tree_free(&model->trees[i]);
    free(model->trees);
    schema_release(model->columns);
    free(model->facts);
    names_free(&model->classes);
    free(model->class_rows);
    free(model);
}

void model_predict(const struct model *model, const double *rows, size_t count,
                   double *probabilities)
{
    size_t class_count = model->classes.count;
    memset(probabilities, 0, count * class_count * sizeof *probabilities);
    for (size_t i = 0; i < model->tree_count; i++)
        tree_add_votes(&model->trees[i], rows, count, model->columns->count, probabilities,
                       class_count);
    for (size_t i = 0; i < count * class_count; i++)
        probabilities[i] /= (double)model->tree_count;
}

size_t likeliest(const double *probabilities, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = probabilities[i] > probabilities[best] ? i : best;
    return best;
}
