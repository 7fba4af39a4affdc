#include "base/note.h"
#include "cli/cli.h"
#include "learn/forest.h"
#include "learn/model_file.h"
#include "text/number.h"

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

/* Returns 0 if the option is not valid. */
static size_t columns_per_split(size_t width)
{
    double all = (double)width, amount = 0, count;
    const char *unit = scan_plain_number(columns, &amount);
    if (strcmp(columns, "sqrt") == 0)
        count = sqrt(all);
    else if (strcmp(columns, "log2") == 0)
        count = log2(all);
    else if (strcmp(columns, "all") == 0)
        count = all;
    else if (same_text(unit, "%") && amount > 0 && amount <= 100)
        count = all * amount / 100;
    else if (same_text(unit, "") && amount > 0 && amount <= 1 && strchr(columns, '.'))
        count = all * amount;
    else if (same_text(unit, "") && amount >= 1 && amount == floor(amount))
        count = amount;
    else
        return 0;
    return (size_t)fmax(1, fmin(count, all));
}

static void tell_result(const struct dataset *data, const struct recipe *recipe)
{
    double f1 = recipe_number(recipe, RECIPE_OOB_MACRO_F1, NAN);
    char *scores = isnan(f1) ? mem_strdup("")
                             : mem_format("; out-of-bag accuracy %.3f, macro F1 %.3f",
                                          recipe_number(recipe, RECIPE_OOB_ACCURACY, NAN), f1);
    note("%zu labelled rows of %zu, %zu column%s, %zu classes%s", data->rows,
         data->rows + data->examples.unlabelled, data->width, plural(data->width),
         data->examples.classes.count, scores);
    free(scores);
}

static int run(struct job *job, struct error *err)
{
    if (columns_per_split(1) == 0)
        return fail_usage(
            err, "--columns takes a count, a share such as 15%%, sqrt, log2 or all, not '%s'",
            columns);
    struct dataset data;
    int status = dataset_load(&data, job->in, err);
    if (status == 0) {
        forest.criterion = (enum criterion)criterion;
        forest.columns_per_split = columns_per_split(data.width);
        struct model *model = forest_train(&data, &forest, job->threads);
        tell_result(&data, &model->columns->recipe);
        status = model_write(model, job->sink, err);
        model_free(model);
    }
    dataset_free(&data);
    return status;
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
