#include "learner/knn/train.h"

#include "base/note.h"
#include "base/parallel.h"
#include "base/quantile.h"
#include "base/sort.h"
#include "frame/prediction.h"
#include "learner/knn/learner.h"

enum { FOLDS = 5, MIN_ROWS = 3 };

struct ordered_row {
    double run_start;
    struct provenance provenance;
    size_t row;
};

static int by_run_then_time(const void *left, const void *right)
{
    const struct ordered_row *a = left, *b = right;
    int order = compare_doubles(&a->run_start, &b->run_start);
    if (order == 0 && a->provenance.run != b->provenance.run)
        return a->provenance.run < b->provenance.run ? -1 : 1;
    order = order ? order : compare_doubles(&a->provenance.span.start, &b->provenance.span.start);
    return order ? order : ORDER(a->row, b->row);
}

static bool starts_run(const struct ordered_row *order, size_t at)
{
    return at == 0 || order[at].provenance.run != order[at - 1].provenance.run;
}

/* Returns each row's fold. Folds follow each other in time, so that the threshold allows for drift.
 * They hold whole runs if there are enough runs, and none has most of the rows. */
static uint8_t *assign_folds(struct healthy_sample *sample, bool *by_runs)
{
    size_t count = sample->rows, runs = 0, longest = 0;
    struct ordered_row *order = NEW(struct ordered_row, count);
    for (size_t row = 0; row < count; row++)
        order[row] = (struct ordered_row){0, sample->provenances[row], row};
    qsort(order, count, sizeof *order, by_run_then_time);
    for (size_t i = 0, first = 0; i < count; i++) {
        first = starts_run(order, i) ? i : first;
        runs += first == i;
        longest = max_size(longest, i - first + 1);
        order[i].run_start = order[first].provenance.span.start;
    }
    qsort(order, count, sizeof *order, by_run_then_time);
    *by_runs = runs >= FOLDS && longest <= count / 2;
    uint8_t *folds = NEW(uint8_t, count);
    for (size_t i = 0, seen = 0; i < count; i++) {
        seen += starts_run(order, i);
        folds[order[i].row] = (uint8_t)(*by_runs ? (seen - 1) * FOLDS / runs : i * FOLDS / count);
        if (*by_runs)
            sample->provenances[order[i].row] =
                (struct provenance){order[i].provenance.run, {-INFINITY, INFINITY}};
    }
    free(order);
    return folds;
}

static struct knn_rows rows_of(const struct healthy_sample *sample, const size_t *chosen,
                               size_t count)
{
    return (struct knn_rows){sample->values, sample->provenances, sample->columns->count, chosen,
                             count};
}

struct scoring {
    const struct knn *knn;
    struct knn_rows rows;
    double *scores;
};

static void score_one(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct scoring *scoring = context;
    const double *row = scoring->rows.values + scoring->rows.chosen[item] * scoring->rows.width;
    scoring->scores[item] = knn_distance(scoring->knn, as_cells(row));
}

/* Scores a fold's rows by a model of the rows that are unrelated to them all. Returns how many. */
static size_t score_fold(const struct healthy_sample *sample, const uint8_t *folds, size_t fold,
                         const struct knn_options *options, unsigned threads, double *scores)
{
    size_t *held = NEW(size_t, sample->rows), *others = NEW(size_t, sample->rows);
    size_t held_count = 0, other_count = 0;
    for (size_t row = 0; row < sample->rows; row++)
        if (folds[row] == fold)
            held[held_count++] = row;
    for (size_t row = 0; row < sample->rows; row++) {
        bool related = folds[row] == fold;
        for (size_t i = 0; i < held_count && !related; i++)
            related = are_related(&sample->provenances[row], &sample->provenances[held[i]]);
        if (!related)
            others[other_count++] = row;
    }
    if (other_count > 0) {
        struct knn knn;
        struct knn_rows rows = rows_of(sample, others, other_count);
        knn_fit(&knn, &rows, options, threads);
        parallel_for(threads, held_count, score_one,
                     &(struct scoring){&knn, rows_of(sample, held, held_count), scores});
        knn_free(&knn);
    }
    free(held);
    free(others);
    return other_count > 0 ? held_count : 0;
}

/* Returns the quantile of the out-of-fold scores that gives the false alarm rate, or NaN if all the
 * rows overlap. */
static double find_threshold(const struct healthy_sample *sample, const uint8_t *folds,
                             const struct detector_options *options, unsigned threads)
{
    double *scores = NEW(double, sample->rows);
    size_t count = 0;
    for (size_t fold = 0; fold < FOLDS; fold++)
        count += score_fold(sample, folds, fold, &options->fitting, threads, scores + count);
    size_t rank = (size_t)ceil((1 - options->false_alarms) * (double)(count + 1));
    if (count > 0 && rank > count)
        note("%zu rows are too few to show a false alarm rate of %g; expect about %.2g", count,
             options->false_alarms, 1 / (double)(count + 1));
    double threshold = count ? order_statistic(scores, count, min_size(rank, count) - 1) : NAN;
    free(scores);
    return threshold;
}

/* Every column gets the same importance. */
static void describe_columns(struct column_stats *stats, const struct healthy_sample *sample)
{
    size_t width = sample->columns->count;
    for (size_t i = 0; i < width; i++) {
        stats[i].importance = 1 / (double)width;
        for (size_t row = 0; row < sample->rows; row++) {
            double value = sample->values[row * width + i];
            stats[i].min = fmin(stats[i].min, isfinite(value) ? value : NAN);
            stats[i].max = fmax(stats[i].max, isfinite(value) ? value : NAN);
            stats[i].missing += isnan(value) ? 1 / (double)sample->rows : 0;
        }
    }
}

static struct model *model_of(const struct healthy_sample *sample,
                              const struct detector_options *options, double threshold,
                              unsigned threads)
{
    struct model *model = model_new(&knn_learner, schema_copy(sample->columns));
    const char *healthy = normal_class_name(&sample->normal);
    describe_columns(model->stats, sample);
    model->class_rows = NEW(double, DETECTOR_CLASSES);
    names_add(&model->classes, VERDICT_ANOMALOUS);
    names_add(&model->classes, healthy);
    model->class_rows[DETECTED_HEALTHY] = (double)sample->rows;
    size_t *all = NEW(size_t, sample->rows);
    for (size_t row = 0; row < sample->rows; row++)
        all[row] = row;
    struct knn_rows rows = rows_of(sample, all, sample->rows);
    knn_fit(knn_of(model), &rows, &options->fitting, threads);
    free(all);

    struct recipe *recipe = &model->columns->recipe;
    recipe_set_normal_class(recipe, &model->classes, healthy);
    recipe_set_number(recipe, RECIPE_THRESHOLD, threshold);
    recipe_set_number(recipe, RECIPE_NEIGHBOUR, (double)knn_of(model)->rank);
    recipe_set_number(recipe, "contamination", options->fitting.contamination);
    recipe_set_number(recipe, "tolerance", options->fitting.tolerance);
    recipe_set_number(recipe, "coarse", options->fitting.coarse);
    if (isnan(options->threshold))
        recipe_set_number(recipe, "false_alarms", options->false_alarms);
    return model;
}

struct model *detector_train(struct healthy_sample *sample, const struct detector_options *options,
                             unsigned threads, struct error *err)
{
    if (same_text(normal_class_name(&sample->normal), VERDICT_ANOMALOUS)) {
        error_set(err, ERROR_DATA,
                  "the input's normal class is '" VERDICT_ANOMALOUS
                  "', which names the other class; relabel its rows");
        return NULL;
    }
    bool by_runs, given = !isnan(options->threshold);
    uint8_t *folds = assign_folds(sample, &by_runs);
    double threshold = sample->rows < MIN_ROWS ? NAN
                       : given                 ? options->threshold
                                               : find_threshold(sample, folds, options, threads);
    free(folds);
    if (isnan(threshold)) {
        error_set(err, ERROR_DATA,
                  "%zu row%s cannot show what is normal; give a longer log, or shorter windows",
                  sample->rows, plural(sample->rows));
        return NULL;
    }
    size_t width = sample->columns->count;
    note("%zu %s rows of %zu, %zu column%s; threshold %.3g%s", sample->rows,
         text_or(sample->label, "unlabelled"), sample->total, width, plural(width), threshold,
         given     ? ""
         : by_runs ? ", calibrated across runs"
                   : ", calibrated across blocks of time");
    return model_of(sample, options, threshold, threads);
}
