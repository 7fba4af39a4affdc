/* gbtrain trains boosted trees, or imports LightGBM's. */
#include "base/note.h"
#include "cli/cli.h"
#include "detect/check/rules.h"
#include "learner/boosting/lightgbm.h"
#include "learner/boosting/residual_model.h"
#include "learner/boosting/train.h"
#include "model/import_metadata.h"
#include "model/model_file.h"
#include "model/train.h"
#include "tree/max_features.h"

static struct boosting_options boosting = {.rounds = 100, .max_leaves = 31, .rate = 0.1};
static const char *columns = "all", *import_path, *classes, *healthy, *assessments;
static bool relative;

static const struct cli_option options[] = {
    COUNT(0, "trees", &boosting.rounds, 1, 1e6, "rounds, each a tree a class (default 100)"),
    COUNT(0, "leaves", &boosting.max_leaves, 2, 131072, "most leaves in a tree (default 31)"),
    COUNT(0, "depth", &boosting.max_depth, 0, 1e6,
          "most splits from root to leaf (default 0: no limit)"),
    REAL(0, "rate", "R", &boosting.rate, 1e-6, 1, "the learning rate (default 0.1)"),
    COUNT(0, "leaf", &boosting.min_leaf_rows, 1, 1e9,
          "fewest rows in a leaf (default 20, less for few rows)"),
    TEXT(0, "columns", "N", &columns, "drawn for a tree: a count, 15%, sqrt, log2, all (default)"),
    REAL(0, "l2", "X", &boosting.l2, 0, 1e6, "penalty on the leaves' values (default 0)"),
    FLAG(0, "balanced", &boosting.balanced, "weigh the classes equally, whatever their sizes"),
    FLAG(0, "relative", &relative, "judge familiar rows by their offsets from healthy ones"),
    TEXT(0, "healthy", "NAME", &healthy, "the normal class, if the input does not tell"),
    COUNT(0, "seed", &boosting.seed, 0, UINT32_MAX, "seed of the random choices (default 0)"),
    TEXT(0, "assess", "FILE", &assessments,
         "keep these statements 'class' of a rules file in the model"),
    TEXT(0, "import", "MODEL", &import_path, "convert a LightGBM text model; FILE gives its names"),
    TEXT(0, "classes", "A,B", &classes, "the names of the imported classes, in order"),
    {0},
};

static int import(struct job *job, struct error *err)
{
    struct model *model = lightgbm_load(import_path, err);
    int status = model ? 0 : -1;
    if (status == 0 && classes)
        status = import_class_names(model, classes, err);
    if (status == 0 && job->operands.count > 0)
        status = import_features(model, job->in, !classes, err);
    if (status == 0 && healthy)
        status = import_normal_class(model, healthy, err);
    if (status == 0) {
        size_t trees = boosting_of(model)->general.count;
        note("%zu tree%s, %zu column%s, %zu classes from '%s' to '%s'", trees, plural(trees),
             model->columns->count, plural(model->columns->count), model->classes.count,
             model->classes.items[0], model->classes.items[model->classes.count - 1]);
        status = model_write(model, job->sink, err);
    }
    model_free(model);
    return status;
}

/* LightGBM's 20 would allow no split in the first rounds of active learning. */
static size_t usual_least_leaf(const struct dataset *data)
{
    return max_size(1, min_size(20, data->rows / (5 * data->examples.classes.count)));
}

/* An earlier stage of the pipeline may write the file, so it is read after the rows. */
static int keep_assessments(struct model *model, struct error *err)
{
    struct buf text = {0};
    struct rules rules = {0};
    int status = rules_read_file(assessments, &text, err) < 0
                     ? -1
                     : rules_parse(&rules, buf_text(&text), assessments, err);
    text.length = 0;
    for (size_t i = 0; i < rules.classes.names.count; i++)
        add_class_statement(&text, rules.classes.names.items[i], rules.classes.of[i]);
    if (text.length > 0)
        recipe_set_text(&model->columns->recipe, RECIPE_CLASSES, buf_text(&text));
    rules_free(&rules);
    buf_free(&text);
    return status;
}

static struct model *train(const struct dataset *data, unsigned threads, struct error *err)
{
    boosting.columns_per_tree = max_features_count(columns, data->matrix.width);
    if (boosting.min_leaf_rows == 0)
        boosting.min_leaf_rows = usual_least_leaf(data);
    struct model *model = boosting_train(data, &boosting, threads);
    if ((relative && residual_model_train(model, data, &boosting, threads, err) < 0) ||
        (assessments && keep_assessments(model, err) < 0)) {
        model_free(model);
        return NULL;
    }
    dataset_note(data, "");
    return model;
}

static int run(struct job *job, struct error *err)
{
    if (import_path)
        return import(job, err);
    if (classes)
        return fail_usage(err, "--classes is only for --import");
    if (max_features_check(columns, err) < 0)
        return -1;
    return train_and_write(job->in, healthy, train, job->threads, job->sink, err);
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "gbtrain",
        .operands = "[FILE]...",
        .summary = "Train boosted trees on the labelled rows of features, or import LightGBM's.",
        .example = "chisel -k 2000 features.zst | gbtrain --leaves 15 -o boost.model",
        .options = options,
        .run = run,
        .needs_whole_input = true,
        .writes_model = true,
    };
    return cli_main(&tool, argc, argv);
}
