#include "model/predict.h"

#include <sys/stat.h>

#include "base/note.h"
#include "base/reload.h"
#include "model/class_scores.h"
#include "model/explain.h"
#include "model/missing_data.h"
#include "model/training_range.h"
#include "model/verdict_notes.h"

/* An all-clear needs nearly all that the model rests on. A fault may show in a part of it. */
static const double most_missing_if_normal = 0.08, most_missing_if_fault = 0.5;

struct predictor {
    const struct predict_options *options;
    struct committee committee;
    struct explainer *explainer;
    struct missing_data *missing;
    struct training_range *range;
    struct verdict_notes *sentences;
    struct prediction_layout layout;
};

static struct prediction_layout layout_of(const struct committee *committee, size_t reasons)
{
    size_t normal = committee->normal_class;
    return (struct prediction_layout){
        .classes = &committee->classes,
        .healthy = normal == NOT_FOUND ? NULL : committee->classes.items[normal],
        .members = committee->count > 1 ? committee->count : 0,
        .has_anomaly_score = committee->detector.model != NULL,
        .reasons = reasons};
}

static struct prediction prediction_at(const struct predictor *predictor, const struct batch *batch,
                                       size_t row)
{
    const struct prediction_layout *layout = &predictor->layout;
    size_t texts = prediction_text_count(layout) + predictor->options->gives_evidence;
    return (struct prediction){layout, batch->texts + row * texts,
                               batch->outputs + row * prediction_number_count(layout)};
}

/* Returns the schema of the predictions, or NULL if the committee cannot read these rows. */
static struct schema *bind_rows(const struct committee *committee, size_t reasons,
                                const struct schema *in, struct binding *inputs, struct error *err)
{
    if (schema_expect(in, KIND_FEATURES, err) < 0 ||
        binding_conform(inputs, committee->columns, in, "the model", err) < 0)
        return NULL;
    struct prediction_layout layout = layout_of(committee, reasons);
    struct schema *out = prediction_schema(&layout, in, err);
    const char *classes = recipe_text(&committee->columns->recipe, RECIPE_CLASSES);
    if (out && classes)
        recipe_set_text(&out->recipe, RECIPE_CLASSES, classes);
    return out;
}

/* Only a regular file is reloaded. Reading a pipe again would block, or consume the input. */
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

static struct schema *bind_new_models(struct predictor *predictor, const struct schema *in,
                                      struct binding *inputs)
{
    const struct text_list *paths = &predictor->options->models;
    struct committee fresh = {0};
    struct schema *out = NULL;
    struct error why;
    if (check_rereadable(paths, &why) < 0 ||
        committee_load(&fresh, paths, predictor->options->learners, &why) < 0 ||
        !(out = bind_rows(&fresh, predictor->options->reasons, in, inputs, &why))) {
        note("kept the old model%s: %s", plural(paths->count), why.message);
        committee_free(&fresh);
        return NULL;
    }
    explainer_free(predictor->explainer);
    predictor->explainer = NULL;
    missing_data_free(predictor->missing);
    predictor->missing = NULL;
    training_range_free(predictor->range);
    predictor->range = NULL;
    committee_free(&predictor->committee);
    predictor->committee = fresh;
    note("reloaded %s%s", paths->items[0], paths->count > 1 ? " and the other models" : "");
    return out;
}

static struct schema *prepare(void *context, const struct schema *in, struct binding *inputs,
                              struct error *err)
{
    struct predictor *predictor = context;
    struct schema *out = reload_take_request() ? bind_new_models(predictor, in, inputs) : NULL;
    if (!out)
        out = bind_rows(&predictor->committee, predictor->options->reasons, in, inputs, err);
    if (predictor->options->reasons && !predictor->explainer)
        predictor->explainer = explainer_new(&predictor->committee);
    if (!predictor->missing)
        predictor->missing = missing_data_new(&predictor->committee);
    if (!predictor->range && !predictor->options->extrapolates)
        predictor->range = training_range_new(&predictor->committee);
    predictor->layout = layout_of(&predictor->committee, predictor->options->reasons);
    if (out && predictor->options->gives_evidence &&
        schema_add(out, COLUMN_EVIDENCE, TYPE_TEXT, ROLE_VALUE, err) < 0) {
        schema_release(out);
        return NULL;
    }
    return out;
}

static bool is_outdated(void *context, const struct input *idle)
{
    (void)context;
    if (idle)
        reload_await(idle->fd);
    return reload_requested();
}

/* Reasons and detectors read doubles. */
static bool takes_compact_rows(void *context)
{
    const struct predictor *predictor = context;
    const struct committee *committee = &predictor->committee;
    bool takes = !committee->detector.model && !predictor->options->reasons;
    for (size_t i = 0; i < committee->count; i++)
        takes &= committee->members[i].reads_in_place &&
                 committee->members[i].model->learner->predict_compact;
    return takes;
}

static void add_member_probabilities(const struct predictor *predictor, size_t number,
                                     const struct batch *batch)
{
    const struct committee *committee = &predictor->committee;
    const struct member_model *member = &committee->members[number];
    size_t class_count = member->model->classes.count;
    double *probabilities = NEW(double, batch->rows *class_count);
    struct member_rows rows = member_rows_of(member, batch->cells, batch->rows);
    const struct learner *learner = member->model->learner;
    (batch->cells_are_compact ? learner->predict_compact : learner->predict)(
        member->model, rows.cells, batch->rows, probabilities);
    for (size_t row = 0; row < batch->rows; row++) {
        struct prediction out = prediction_at(predictor, batch, row);
        double *mean = prediction_probabilities(&out, 0),
               *own = prediction_probabilities(&out, number + 1);
        for (size_t i = 0; i < class_count; i++) {
            size_t class_id = member->classes[i];
            mean[class_id] += probabilities[row * class_count + i];
            if (committee->count > 1)
                own[class_id] = probabilities[row * class_count + i];
        }
    }
    member_rows_free(&rows);
    free(probabilities);
}

struct verdict {
    const char *name;
    double confidence;
    size_t class_id; /* NOT_FOUND if the detector gave the verdict */
    enum { BY_MODELS, FOR_LACK_OF_DATA, OUTSIDE_RANGE } cause;
};

static struct verdict classify(const struct committee *committee, double *sums)
{
    for (size_t i = 0; i < committee->classes.count; i++)
        sums[i] /= (double)committee->count;
    size_t class_id = argmax(sums, committee->classes.count);
    return (struct verdict){committee->classes.items[class_id], sums[class_id], class_id,
                            BY_MODELS};
}

/* Alone, the detector gives the verdict. Beside classifiers it only overrules a healthy one. */
static void apply_detector(const struct committee *committee, const union cell *row,
                           struct verdict *verdict, const struct prediction *out)
{
    double *probabilities = prediction_probabilities(out, 0);
    const struct member_model *detector = &committee->detector;
    struct member_rows rows = member_rows_of(detector, &row, 1);
    struct anomaly_score found = detector->model->learner->score(detector->model, rows.cells[0]);
    double score = found.score, threshold = found.threshold;
    prediction_set_anomaly_score(out, score, threshold);
    member_rows_free(&rows);
    double ratio = threshold / score, anomalous = score > 0 ? 1 / (1 + ratio * ratio) : 0;
    size_t healthy = committee->normal_class;
    if (committee->count == 0) {
        size_t anomaly = detector->classes[DETECTED_ANOMALY];
        size_t class_id = score > threshold ? anomaly : healthy;
        probabilities[anomaly] = anomalous;
        probabilities[healthy] = 1 - anomalous;
        *verdict = (struct verdict){committee->classes.items[class_id], probabilities[class_id],
                                    NOT_FOUND, BY_MODELS};
    } else if (verdict->class_id == healthy && score > threshold) {
        *verdict = (struct verdict){VERDICT_UNKNOWN, anomalous, NOT_FOUND, BY_MODELS};
    }
}

/* A model that has no normal class may be giving an all-clear with any of its classes. */
static bool lacks_data(const struct predictor *predictor, struct any_cells row,
                       const struct verdict *verdict)
{
    bool is_fault =
        predictor->layout.healthy && !same_text(verdict->name, predictor->layout.healthy);
    return missing_share(predictor->missing, row) >
           (is_fault ? most_missing_if_fault : most_missing_if_normal);
}

static bool is_normal(const struct predictor *predictor, const struct verdict *verdict)
{
    return verdict->class_id == predictor->committee.normal_class;
}

/* Replaces a verdict that the row cannot bear out. Returns the sentence that says why, or NULL. */
static const char *withhold_verdict(const struct predictor *predictor, struct any_cells row,
                                    struct verdict *verdict)
{
    struct names names = {0};
    const char *opening;
    if (lacks_data(predictor, row, verdict)) {
        *verdict = (struct verdict){VERDICT_NO_DATA, 1, NOT_FOUND, FOR_LACK_OF_DATA};
        opening = "The model lacks the values of";
        missing_sources(predictor->missing, row, &names);
    } else if (predictor->range && verdict->class_id != NOT_FOUND &&
               is_outside_range(predictor->range, row, is_normal(predictor, verdict))) {
        struct reason reasons[4];
        size_t count = outside_reasons(predictor->range, row, is_normal(predictor, verdict),
                                       reasons, COUNT_OF(reasons));
        *verdict = (struct verdict){VERDICT_UNKNOWN, 1, verdict->class_id, OUTSIDE_RANGE};
        opening = "Training saw nothing near these levels of";
        for (size_t i = 0; i < count; i++)
            names_add(&names, reasons[i].metric);
    } else {
        return NULL;
    }
    const char *sentence = verdict_notes_add(predictor->sentences, verdict->name, opening, &names);
    names_free(&names);
    return sentence;
}

static void set_reasons(const struct predictor *predictor, struct any_cells row,
                        const struct verdict *verdict, const struct prediction *out)
{
    size_t most = predictor->options->reasons, found;
    struct reason *reasons = NEW(struct reason, most);
    if (verdict->cause == FOR_LACK_OF_DATA)
        found = missing_reasons(predictor->missing, row, reasons, most);
    else if (verdict->cause == OUTSIDE_RANGE)
        found =
            outside_reasons(predictor->range, row, is_normal(predictor, verdict), reasons, most);
    else
        found = explainer_find(predictor->explainer, row.cells, verdict->class_id, reasons, most);
    for (size_t i = 0; i < most; i++)
        prediction_set_reason(out, i, i < found ? &reasons[i] : NULL);
    free(reasons);
}

static void compute(void *context, unsigned worker, const struct batch *batch)
{
    (void)worker;
    const struct predictor *predictor = context;
    const struct committee *committee = &predictor->committee;
    size_t reasons = predictor->options->reasons;
    memset(batch->outputs, 0,
           batch->rows * prediction_number_count(&predictor->layout) * sizeof(double));
    for (size_t member = 0; member < committee->count; member++)
        add_member_probabilities(predictor, member, batch);
    for (size_t row = 0; row < batch->rows; row++) {
        struct prediction out = prediction_at(predictor, batch, row);
        struct verdict verdict = {0};
        if (committee->count > 0)
            verdict = classify(committee, prediction_probabilities(&out, 0));
        if (committee->detector.model)
            apply_detector(committee, batch->cells[row], &verdict, &out);
        struct any_cells cells = {batch->cells[row], batch->cells_are_compact};
        const char *evidence = withhold_verdict(predictor, cells, &verdict);
        prediction_set_verdict(&out, verdict.name, verdict.confidence);
        if (reasons)
            set_reasons(predictor, cells, &verdict, &out);
        if (predictor->options->gives_evidence)
            out.texts[prediction_text_count(&predictor->layout)] = (struct field){evidence, NAN};
    }
}

int predict_rows(const struct predict_options *options, struct reader *in, struct writer *out,
                 unsigned threads, struct error *err)
{
    struct verdict_notes sentences = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct predictor predictor = {.options = options, .sentences = &sentences};
    struct transform transform = {.context = &predictor,
                                  .least_rows = 1,
                                  .prepare = prepare,
                                  .compute = compute,
                                  .takes_scattered_rows = true,
                                  .is_outdated = is_outdated,
                                  .takes_compact_rows = takes_compact_rows};
    int status = committee_load(&predictor.committee, &options->models, options->learners, err);
    if (status == 0)
        status = transform_run(&transform, in, out, threads, err);
    explainer_free(predictor.explainer);
    missing_data_free(predictor.missing);
    training_range_free(predictor.range);
    verdict_notes_free(&sentences);
    committee_free(&predictor.committee);
    return status;
}
