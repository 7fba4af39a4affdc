#include "learner/boosting/residual_model.h"

#include "base/note.h"
#include "base/parallel.h"
#include "base/sort.h"

/* Cross-validation scores about the same with 400 to 1,000 references, and quantiles of 0.75 to
 * 0.9. */
enum { MAX_REFERENCES = 500 };
#define REACH_QUANTILE 0.9 /* of the training rows' distances from another run's references */

struct match {
    size_t reference;
    double distance;
    uint16_t class_id; /* of the row */
};

struct search {
    const struct dataset *data;
    const struct reference_rows *references;
    size_t *rows, count; /* those that are not copies */
    size_t *reference_rows, reference_count;
    double *class_rows;
    struct match *matches; /* of each of the rows */
};

/* Chooses the rows to train on, and an even sample of the healthy ones as references. */
static void choose_rows(struct search *search)
{
    const struct dataset *data = search->data;
    size_t offered = 0;
    search->rows = NEW(size_t, data->rows);
    search->reference_rows = NEW(size_t, data->rows);
    search->class_rows = NEW(double, data->examples.classes.count);
    for (size_t row = 0; row < data->rows; row++) {
        if (data->is_copy[row])
            continue;
        search->rows[search->count++] = row;
        search->class_rows[data->classes[row]]++;
        if (data->classes[row] == data->normal_class)
            search->reference_rows[offered++] = row;
    }
    search->reference_count = min_size(offered, MAX_REFERENCES);
    for (size_t i = 0; i < search->reference_count; i++)
        search->reference_rows[i] = search->reference_rows[i * offered / search->reference_count];
}

static bool references_span_runs(const struct search *search)
{
    const uint64_t *segments = search->data->segments;
    for (size_t i = 1; i < search->reference_count; i++)
        if (segments[search->reference_rows[i]] != segments[search->reference_rows[0]])
            return true;
    return false;
}

static const char *unmet_requirement(const struct search *search)
{
    if (search->reference_count == 0)
        return "a class called healthy, normal, ok or none, or one named with --healthy";
    if (!references_span_runs(search))
        return "healthy rows of two runs or more";
    if (search->references->level_count == 0)
        return "a level that varies among healthy rows";
    for (size_t i = 0; i < search->data->examples.classes.count; i++)
        if (search->class_rows[i] == 0)
            return "rows of each class that are not copies";
    return NULL;
}

/* A training row may not match a reference from its own run, as a new row never could. */
static void find_nearest(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct search *search = context;
    const struct dataset *data = search->data;
    size_t row = search->rows[item];
    double *distances =
        reference_rows_distances(search->references, matrix_row(&data->matrix, row));
    for (size_t i = 0; i < search->reference_count; i++)
        if (data->segments[search->reference_rows[i]] == data->segments[row])
            distances[i] = INFINITY;
    size_t nearest = argmin(distances, search->reference_count);
    search->matches[item] = (struct match){nearest, distances[nearest], data->classes[row]};
    free(distances);
}

static int by_distance(const void *left, const void *right)
{
    const struct match *a = left, *b = right;
    return compare_doubles(&a->distance, &b->distance) ?: a->class_id - b->class_id;
}

/* Returns the quantile of the distances, and sorts the matches. The classes are weighted equally,
 * or a rare fault would always be out of reach. */
static double find_reach(const struct search *search)
{
    qsort(search->matches, search->count, sizeof *search->matches, by_distance);
    double wanted = REACH_QUANTILE * (double)search->data->examples.classes.count;
    const struct match *match = search->matches;
    while ((wanted -= 1 / search->class_rows[match->class_id]) > 0)
        match++;
    return match->distance;
}

static int extend_rows(const struct search *search, struct matrix *extended, struct error *err)
{
    const struct matrix *own = &search->data->matrix;
    for (size_t i = 0; i < search->count; i++) {
        double *values = matrix_add_row(extended, err);
        if (!values)
            return -1;
        reference_rows_extend(search->references, search->matches[i].reference,
                              matrix_row(own, search->rows[i]), own->width, values);
    }
    return matrix_seal(extended, err);
}

/* Each set of trees has half of the importance. */
static void grow_trees(struct model *model, const struct search *search,
                       const struct matrix *extended, struct boosting_options options,
                       unsigned threads)
{
    size_t width = model->columns->count;
    uint16_t *classes = NEW(uint16_t, search->count);
    for (size_t i = 0; i < search->count; i++)
        classes[i] = search->data->classes[search->rows[i]];
    options.columns_per_tree = options.columns_per_tree * extended->width / width;
    struct boosted boosted = boost(extended, classes, model->classes.count, &options, threads);
    boosting_of(model)->residual.trees = boosted.ensemble;
    double total = 0;
    for (size_t i = 0; i < extended->width; i++)
        total += boosted.gains[i];
    for (size_t i = 0; i < extended->width && total > 0; i++)
        model->stats[extended_origin(search->references, width, i)].importance +=
            boosted.gains[i] / total;
    model_normalize_importance(model);
    free(boosted.gains);
    free(classes);
}

static int learn(struct model *model, struct search *search, const struct boosting_options *options,
                 unsigned threads, struct error *err)
{
    search->matches = NEW(struct match, search->count);
    parallel_for(threads, search->count, find_nearest, search);
    struct matrix extended =
        matrix_new(extended_width(search->references, model->columns->count), MATRIX_MEMORY_BYTES);
    int status = extend_rows(search, &extended, err);
    if (status == 0)
        grow_trees(model, search, &extended, *options, threads);
    matrix_free(&extended);
    struct residual_model *residual = &boosting_of(model)->residual;
    residual->reach = find_reach(search);
    recipe_set_number(&model->columns->recipe, RECIPE_REACH, residual->reach);
    return status;
}

int residual_model_train(struct model *model, const struct dataset *data,
                         const struct boosting_options *options, unsigned threads,
                         struct error *err)
{
    struct reference_rows *references = &boosting_of(model)->residual.references;
    struct search search = {.data = data, .references = references};
    choose_rows(&search);
    if (search.reference_count > 0)
        reference_rows_init(references, data, search.reference_rows, search.reference_count);
    const char *lacking = unmet_requirement(&search);
    if (lacking) {
        note("grew no trees for familiar rows, as they need %s", lacking);
        reference_rows_free(references);
    }
    int status = lacking ? 0 : learn(model, &search, options, threads, err);
    free(search.rows);
    free(search.reference_rows);
    free(search.class_rows);
    free(search.matches);
    return status;
}
