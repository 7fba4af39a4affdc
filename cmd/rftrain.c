#include "cli/cli.h"
#include "learn/column_count.h"
#include "learn/forest.h"
#include "learn/trainer.h"

static const char *const criteria[] = {"gini", "entropy", NULL};

static struct forest_options forest = {.trees = 100, .least_leaf = 1};
static size_t criterion;
static const char *columns = "sqrt";

static const struct cli_option options[] = {
    COUNT(0, "trees", &forest.trees, 1, 1e6, "trees to grow (default 100)"),
    COUNT(0, "depth", &forest.max_depth, 0, 1e6,
          "most splits from root to leaf (default 0: no limit)"),
    CHOICE(0, "criterion", "NAME", &criterion, criteria, "gini (the default) or entropy"),
    TEXT(0, "columns", "N", &columns, "tried at a split: a count, 15%, sqrt (default), log2, all"),
    COUNT(0, "leaf", &forest.least_leaf, 1, 1e9, "fewest rows in a leaf (default 1)"),
    FLAG(0, "balanced", &forest.balanced, "weigh the classes equally, whatever their sizes"),
    FLAG(0, "no-bootstrap", &forest.no_bootstrap, "give every tree every row"),
    COUNT(0, "seed", &forest.seed, 0, UINT32_MAX, "seed of the random choices (default 0)"),
    {0},
};

static void tell_result(const struct dataset *data, const struct recipe *recipe)
{
    double f1 = recipe_number(recipe, RECIPE_OOB_MACRO_F1, NAN);
    char *scores = isnan(f1) ? mem_strdup("")
                             : mem_format("; out-of-bag accuracy %.3f, macro F1 %.3f",
                                          recipe_number(recipe, RECIPE_OOB_ACCURACY, NAN), f1);
    dataset_note(data, scores);
    free(scores);
}

static struct model *train(const struct dataset *data, unsigned threads)
{
    forest.criterion = (enum criterion)criterion;
    forest.columns_per_split = column_count(columns, data->matrix.width);
    struct model *model = forest_train(data, &forest, threads);
    tell_result(data, &model->columns->recipe);
    return model;
}

static int run(struct job *job, struct error *err)
{
    if (column_count_check(columns, err) < 0)
        return -1;
    return train_and_write(job->in, train, job->threads, job->sink, err);
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "rftrain",
        .operands = "[FILE]...",
        .summary = "Train a random forest on the labelled rows of features.",
        .example = "chisel -k 2000 features.zst | rftrain --trees 200 -o node.model",
        .options = options,
        .run = run,
        .needs_whole_input = true,
        .writes_model = true,
    };
    return cli_main(&tool, argc, argv);
}
