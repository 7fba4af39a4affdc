#include "learn/committee.h"

#include "base/bounds.h"
#include "learn/model_file.h"

static int admit(struct committee *committee, const struct model *model, struct error *err)
{
    if (!committee->columns)
        committee->columns = schema_like(model->columns);
    struct schema *columns = committee->columns;
    if (recipe_check(&model->columns->recipe, &columns->recipe, "an earlier model", err) < 0)
        return -1;
    struct recipe merged = {0};
    recipe_merge(&merged, &model->columns->recipe);
    recipe_merge(&merged, &columns->recipe);
    recipe_free(&columns->recipe);
    columns->recipe = merged;
    for (size_t i = 0; i < model->columns->count; i++) {
        const struct column *column = &model->columns->columns[i],
                            *known = schema_find(columns, column->name);
        if (!known && schema_add(columns, column->name, column->type, column->role, err) < 0)
            return -1;
        if (known && known->role != column->role)
            return fail(err,
                        "differencing of '%s' differs from an earlier model's; train both on the "
                        "same windows",
                        column->name);
    }
    for (size_t i = 0; i < model->classes.count; i++)
        names_add(&committee->classes, model->classes.items[i]);
    return committee->classes.count > MAX_CLASSES
               ? fail(err, "more than %d classes, which is the limit", MAX_CLASSES)
               : 0;
}

int committee_load(struct committee *committee, const struct text_list *paths, struct error *err)
{
    *committee = (struct committee){.members = NEW(struct model *, paths->count)};
    for (size_t i = 0; i < paths->count; i++) {
        struct model *model = model_load(paths->items[i], err);
        if (!model)
            return -1;
        committee->members[committee->count++] = model;
        if (admit(committee, model, err) < 0)
            return fail_at(err, "%s", paths->items[i]);
    }
    free(names_sort(&committee->classes));
    return 0;
}

void committee_free(struct committee *committee)
{
    for (size_t i = 0; i < committee->count; i++)
        model_free(committee->members[i]);
    free(committee->members);
    schema_release(committee->columns);
    names_free(&committee->classes);
}

struct predictor {
    const struct committee *committee;
    size_t **column_maps, **class_maps; /* from each member's numbers to the committee's */
    bool *reads_in_place; /* a member whose columns are the committee's first, in order */
    size_t width;         /* of an output row: confidence, the mean, then each member */
};

static int add_probability_columns(struct schema *out, const struct committee *committee,
                                   struct error *err)
{
    int status = 0;
    for (size_t member = 0; member <= (committee->count > 1 ? committee->count : 0); member++) {
        for (size_t i = 0; i < committee->classes.count && status == 0; i++) {
            char *name = mem_format("p%.0zu_%s", member, committee->classes.items[i]);
            status = schema_add(out, name, TYPE_DOUBLE, ROLE_VALUE, err);
            free(name);
        }
    }
    return status;
}

static struct schema *prepare(void *context, const struct schema *in, struct binding *inputs,
                              struct error *err)
{
    struct predictor *predictor = context;
    if (schema_expect(in, KIND_FEATURES, err) < 0 ||
        binding_conform(inputs, predictor->committee->columns, in, "the model", err) < 0)
        return NULL;
    struct schema *out = schema_with_keys_of(in, KIND_PREDICTIONS);
    if (schema_add(out, "predicted", TYPE_TEXT, ROLE_VALUE, err) == 0 &&
        schema_add(out, "confidence", TYPE_DOUBLE, ROLE_VALUE, err) == 0 &&
        add_probability_columns(out, predictor->committee, err) == 0) {
        predictor->width = out->width;
        return out;
    }
    schema_release(out);
    return NULL;
}

static void ask_member(const struct predictor *predictor, size_t member, const struct batch *batch)
{
    const struct committee *committee = predictor->committee;
    const struct model *model = committee->members[member];
    size_t width = model->columns->count, class_count = model->classes.count;
    double *own = NULL, *probabilities = NEW(double, batch->rows *class_count);
    const union cell **own_rows = NULL;
    if (!predictor->reads_in_place[member]) {
        own = mem_resize(NULL, batch->rows * width, sizeof *own);
        own_rows = NEW(const union cell *, batch->rows);
        for (size_t row = 0; row < batch->rows; row++) {
            own_rows[row] = as_cells(own + row * width);
            for (size_t i = 0; i < width; i++)
                own[row * width + i] = batch->cells[row][predictor->column_maps[member][i]].real;
        }
    }
    model_predict(model, own_rows ? own_rows : batch->cells, batch->rows, probabilities);
    for (size_t row = 0; row < batch->rows; row++) {
        double *mean = batch->outputs + row * predictor->width + 1;
        for (size_t i = 0; i < class_count; i++) {
            size_t class_id = predictor->class_maps[member][i];
            mean[class_id] += probabilities[row * class_count + i];
            if (committee->count > 1)
                mean[(member + 1) * committee->classes.count + class_id] =
                    probabilities[row * class_count + i];
        }
    }
    free(own);
    free(own_rows);
    free(probabilities);
}

static void compute(void *context, unsigned worker, const struct batch *batch)
{
    (void)worker;
    const struct predictor *predictor = context;
    const struct committee *committee = predictor->committee;
    memset(batch->outputs, 0, batch->rows * predictor->width * sizeof(double));
    for (size_t member = 0; member < committee->count; member++)
        ask_member(predictor, member, batch);
    for (size_t row = 0; row < batch->rows; row++) {
        double *confidence = batch->outputs + row * predictor->width, *mean = confidence + 1;
        for (size_t i = 0; i < committee->classes.count; i++)
            mean[i] /= (double)committee->count;
        size_t class_id = likeliest(mean, committee->classes.count);
        *confidence = mean[class_id];
        batch->texts[row] = (struct field){committee->classes.items[class_id], NAN};
    }
}

static size_t *numbers_in(const struct names *all, const struct names *own)
{
    size_t *numbers = NEW(size_t, own->count);
    for (size_t i = 0; i < own->count; i++)
        numbers[i] = names_find(all, own->items[i]);
    return numbers;
}

int committee_predict(const struct committee *committee, struct reader *in, struct writer *out,
                      unsigned threads, struct error *err)
{
    struct predictor predictor = {committee, NEW(size_t *, committee->count),
                                  NEW(size_t *, committee->count), NEW(bool, committee->count), 0};
    for (size_t i = 0; i < committee->count; i++) {
        predictor.column_maps[i] =
            numbers_in(&committee->columns->names, &committee->members[i]->columns->names);
        predictor.class_maps[i] = numbers_in(&committee->classes, &committee->members[i]->classes);
        predictor.reads_in_place[i] = true;
        for (size_t k = 0; k < committee->members[i]->columns->count; k++)
            predictor.reads_in_place[i] &= predictor.column_maps[i][k] == k;
    }
    int status = transform_run(&(struct transform){&predictor, 1, prepare, compute, true}, in, out,
                               threads, err);
    for (size_t i = 0; i < committee->count; i++) {
        free(predictor.column_maps[i]);
        free(predictor.class_maps[i]);
    }
    free(predictor.column_maps);
    free(predictor.class_maps);
    free(predictor.reads_in_place);
    return status;
}
