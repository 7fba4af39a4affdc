#include "learn/judge.h"

#include <sys/stat.h>

#include "base/note.h"
#include "base/reload.h"
#include "learn/committee.h"

struct judge {
    const struct judge_options *options;
    struct committee committee;
    size_t width; /* of an output row: confidence, the mean, then each member */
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

/* Returns the schema of the predictions, unless the committee cannot judge these rows. */
static struct schema *bind_rows(const struct committee *committee, const struct schema *in,
                                struct binding *inputs, struct error *err)
{
    if (schema_expect(in, KIND_FEATURES, err) < 0 ||
        binding_conform(inputs, committee->columns, in, "the model", err) < 0)
        return NULL;
    struct schema *out = schema_with_keys_of(in, KIND_PREDICTIONS);
    if (schema_add(out, "predicted", TYPE_TEXT, ROLE_VALUE, err) == 0 &&
        schema_add(out, "confidence", TYPE_DOUBLE, ROLE_VALUE, err) == 0 &&
        add_probability_columns(out, committee, err) == 0)
        return out;
    schema_release(out);
    return NULL;
}

/* Reading a pipe again would hold up the rows, or eat them. */
static int check_rereadable(const struct text_list *paths, struct error *err)
{
    for (size_t i = 0; i < paths->count; i++) {
        struct stat file;
        const char *path = paths->items[i];
        if (same_text(path, "-") || (stat(path, &file) == 0 && !S_ISREG(file.st_mode)))
            return fail(err, "%s: cannot be read twice; give the model as a file", path);
    }
    return 0;
}

static struct schema *bind_new_models(struct judge *judge, const struct schema *in,
                                      struct binding *inputs)
{
    const struct text_list *paths = &judge->options->models;
    struct committee fresh = {0};
    struct schema *out = NULL;
    struct error why;
    if (check_rereadable(paths, &why) < 0 || committee_load(&fresh, paths, &why) < 0 ||
        !(out = bind_rows(&fresh, in, inputs, &why))) {
        note("kept the old model%s: %s", plural(paths->count), why.message);
        committee_free(&fresh);
        return NULL;
    }
    committee_free(&judge->committee);
    judge->committee = fresh;
    note("reloaded %s%s", paths->items[0], paths->count > 1 ? " and the other models" : "");
    return out;
}

static struct schema *prepare(void *context, const struct schema *in, struct binding *inputs,
                              struct error *err)
{
    struct judge *judge = context;
    struct schema *out = reload_take_request() ? bind_new_models(judge, in, inputs) : NULL;
    if (!out)
        out = bind_rows(&judge->committee, in, inputs, err);
    judge->width = out ? out->width : 0;
    return out;
}

static bool is_outdated(void *context, const struct input *idle)
{
    (void)context;
    if (idle)
        reload_await(idle->fd);
    return reload_requested();
}

static void ask_member(const struct judge *judge, size_t number, const struct batch *batch)
{
    const struct committee *committee = &judge->committee;
    const struct member_model *member = &committee->members[number];
    size_t class_count = member->model->classes.count;
    double *probabilities = NEW(double, batch->rows *class_count);
    struct member_rows rows = member_rows_of(member, batch->cells, batch->rows);
    model_predict(member->model, rows.cells, batch->rows, probabilities);
    for (size_t row = 0; row < batch->rows; row++) {
        double *mean = batch->outputs + row * judge->width + 1;
        for (size_t i = 0; i < class_count; i++) {
            size_t class_id = member->classes[i];
            mean[class_id] += probabilities[row * class_count + i];
            if (committee->count > 1)
                mean[(number + 1) * committee->classes.count + class_id] =
                    probabilities[row * class_count + i];
        }
    }
    member_rows_free(&rows);
    free(probabilities);
}

static void compute(void *context, unsigned worker, const struct batch *batch)
{
    (void)worker;
    const struct judge *judge = context;
    const struct committee *committee = &judge->committee;
    memset(batch->outputs, 0, batch->rows * judge->width * sizeof(double));
    for (size_t member = 0; member < committee->count; member++)
        ask_member(judge, member, batch);
    for (size_t row = 0; row < batch->rows; row++) {
        double *confidence = batch->outputs + row * judge->width, *mean = confidence + 1;
        for (size_t i = 0; i < committee->classes.count; i++)
            mean[i] /= (double)committee->count;
        size_t class_id = likeliest(mean, committee->classes.count);
        *confidence = mean[class_id];
        batch->texts[row] = (struct field){committee->classes.items[class_id], NAN};
    }
}

int judge_rows(const struct judge_options *options, struct reader *in, struct writer *out,
               unsigned threads, struct error *err)
{
    struct judge judge = {.options = options};
    struct transform transform = {.context = &judge,
                                  .least_rows = 1,
                                  .prepare = prepare,
                                  .compute = compute,
                                  .takes_scattered_rows = true,
                                  .is_outdated = is_outdated};
    int status = committee_load(&judge.committee, &options->models, err);
    if (status == 0)
        status = transform_run(&transform, in, out, threads, err);
    committee_free(&judge.committee);
    return status;
}
