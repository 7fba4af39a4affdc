#include "learn/judge.h"

#include <sys/stat.h>

#include "base/note.h"
#include "base/reload.h"
#include "learn/explainer.h"

enum { DETECTOR_NUMBERS = 2 };

struct judge {
    const struct judge_options *options;
    struct committee committee;
    struct explainer *explainer;
    /* Of an output row: confidence, the mean, each member, the detector, then the reasons. */
    size_t width;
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

static int add_detector_columns(struct schema *out, struct error *err)
{
    return schema_add(out, "anomaly_score", TYPE_DOUBLE, ROLE_VALUE, err) < 0
               ? -1
               : schema_add(out, "threshold", TYPE_DOUBLE, ROLE_VALUE, err);
}

/* Returns the schema of the predictions, unless the committee cannot judge these rows. */
static struct schema *bind_rows(const struct committee *committee, size_t reasons,
                                const struct schema *in, struct binding *inputs, struct error *err)
{
    if (schema_expect(in, KIND_FEATURES, err) < 0 ||
        binding_conform(inputs, committee->columns, in, "the model", err) < 0)
        return NULL;
    struct schema *out = schema_with_keys_of(in, KIND_PREDICTIONS);
    if (schema_add(out, "predicted", TYPE_TEXT, ROLE_VALUE, err) == 0 &&
        schema_add(out, "confidence", TYPE_DOUBLE, ROLE_VALUE, err) == 0 &&
        add_probability_columns(out, committee, err) == 0 &&
        (!committee->detector.model || add_detector_columns(out, err) == 0) &&
        schema_add_reasons(out, reasons, err) == 0)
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
        !(out = bind_rows(&fresh, judge->options->reasons, in, inputs, &why))) {
        note("kept the old model%s: %s", plural(paths->count), why.message);
        committee_free(&fresh);
        return NULL;
    }
    explainer_free(judge->explainer);
    judge->explainer = NULL;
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
        out = bind_rows(&judge->committee, judge->options->reasons, in, inputs, err);
    if (judge->options->reasons && !judge->explainer)
        judge->explainer = explainer_new(&judge->committee);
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

struct verdict {
    const char *name;
    double confidence;
    size_t class_id; /* NOT_FOUND if it is the detector's */
};

static struct verdict classify(const struct committee *committee, double *sums)
{
    for (size_t i = 0; i < committee->classes.count; i++)
        sums[i] /= (double)committee->count;
    size_t class_id = likeliest(sums, committee->classes.count);
    return (struct verdict){committee->classes.items[class_id], sums[class_id], class_id};
}

/* Alone, the detector gives the verdict. Beside classifiers it only overrules a healthy one. */
static void ask_detector(const struct committee *committee, const union cell *row,
                         struct verdict *verdict, double *probabilities, double *numbers)
{
    const struct member_model *detector = &committee->detector;
    struct member_rows rows = member_rows_of(detector, &row, 1);
    double score = numbers[0] =
        neighbourhood_distance(&detector->model->neighbourhood, rows.cells[0]);
    double threshold = numbers[1] = detector->model->threshold;
    member_rows_free(&rows);
    double ratio = threshold / score, anomalous = score > 0 ? 1 / (1 + ratio * ratio) : 0;
    size_t healthy = detector->classes[DETECTED_HEALTHY];
    if (committee->count == 0) {
        size_t anomaly = detector->classes[DETECTED_ANOMALY];
        size_t class_id = score > threshold ? anomaly : healthy;
        probabilities[anomaly] = anomalous;
        probabilities[healthy] = 1 - anomalous;
        *verdict = (struct verdict){committee->classes.items[class_id], probabilities[class_id],
                                    NOT_FOUND};
    } else if (verdict->class_id == healthy && score > threshold) {
        *verdict = (struct verdict){"unknown", anomalous, NOT_FOUND};
    }
}

static void give_reasons(const struct judge *judge, const union cell *row, size_t class_id,
                         struct field *texts, double *numbers)
{
    size_t most = judge->options->reasons;
    struct metric_reason *reasons = NEW(struct metric_reason, most);
    size_t found = explainer_find(judge->explainer, row, class_id, reasons, most);
    for (size_t i = 0; i < most; i++)
        put_reason(i < found ? &reasons[i] : NULL, i, texts, numbers);
    free(reasons);
}

static void compute(void *context, unsigned worker, const struct batch *batch)
{
    (void)worker;
    const struct judge *judge = context;
    const struct committee *committee = &judge->committee;
    size_t reasons = judge->options->reasons;
    memset(batch->outputs, 0, batch->rows * judge->width * sizeof(double));
    for (size_t member = 0; member < committee->count; member++)
        ask_member(judge, member, batch);
    for (size_t row = 0; row < batch->rows; row++) {
        double *numbers = batch->outputs + row * judge->width;
        double *reason_numbers = numbers + judge->width - reasons * NUMBERS_A_REASON;
        struct field *texts = batch->texts + row * (1 + reasons * TEXTS_A_REASON);
        struct verdict verdict = {0};
        if (committee->count > 0)
            verdict = classify(committee, numbers + 1);
        if (committee->detector.model)
            ask_detector(committee, batch->cells[row], &verdict, numbers + 1,
                         reason_numbers - DETECTOR_NUMBERS);
        numbers[0] = verdict.confidence;
        texts[0] = (struct field){verdict.name, NAN};
        if (reasons)
            give_reasons(judge, batch->cells[row], verdict.class_id, texts + 1, reason_numbers);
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
    explainer_free(judge.explainer);
    committee_free(&judge.committee);
    return status;
}
