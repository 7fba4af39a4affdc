/* trueexplain: learns which states of services mean a fault, predicts it, and says why. */
#include "cli/cli.h"
#include "learner/trueexplain/density_curves.h"
#include "learner/trueexplain/model_file.h"
#include "learner/trueexplain/run.h"
#include "learner/trueexplain/show.h"

enum verb { TRAIN, PREDICT, SHOW };

#define FOR_TRAIN .verbs = VERB_BIT(TRAIN)
#define FOR_PREDICT .verbs = VERB_BIT(PREDICT)
#define FOR_SHOW .verbs = VERB_BIT(SHOW)

static const struct cli_verb verbs[] = {
    [TRAIN] = {"train", .needs_whole_input = true, .writes_model = true},
    [PREDICT] = {.name = "predict"},
    [SHOW] = {"show", .needs_whole_input = true, .reads_no_rows = true},
    {0},
};
static const char *const groupings[] = {"node", NULL};

static size_t by = NOT_FOUND, bins;
static const char *model_path, *label, *every, *ahead;
static bool plain, share, no_share, fleet, no_fleet, pairs, hard, learn;
static double deviation = NAN, forget = NAN;
static struct text_list patterns[PATTERN_USES];
static struct state_reader_options input;
static struct trueexplain_training training = {.passes = NOT_FOUND};
static struct trueexplain_predicting predicting = {.reasons = 3};
static struct curve_options curves;

static const struct cli_option options[] = {
    TEXT('m', "model", "FILE", &model_path, "the model to apply or show, or to go on training"),
    TEXT(0, "label", "NAME", &label, "the column or service that holds the label",
         .describes_input = true),
    TEXT(0, "ahead", "TIME", &ahead, "count a fault from this long before it, such as 1h",
         .describes_input = true),
    TEXT(0, "every", "TIME", &every, "between rows (default: 15m for a log; else 0, as reported)",
         .describes_input = true),
    TEXT(0, "service", "COLUMN", &input.service, "the long table's column of services",
         .describes_input = true),
    TEXT(0, "state", "COLUMN", &input.state, "the long table's column of states",
         .describes_input = true),
    FLAG(0, "hard", &hard, "pass over a log's SOFT states", .describes_input = true),
    FLAG(0, "sort", &input.sort,
         "predict: read a pipe to its end first, as it is not in time order", FOR_PREDICT),
    REAL(0, "forget", "ROWS", &forget, 1, 1e9, "let a belief rest on about this many latest rows",
         FOR_TRAIN, .or_with = "learn"),
    TEXT(0, "healthy", "NAME", &training.healthy, "train: the normal class, if not 0 or healthy",
         FOR_TRAIN),
    FLAG(0, "plain", &plain, "train: the paper's model, with no sharing and no fleet", FOR_TRAIN),
    CHOICE(0, "by", "node", &by, groupings, "train: a model for each node", FOR_TRAIN),
    FLAG(0, "fleet", &fleet, "train: with --by node, start each from the fleet's (default)",
         FOR_TRAIN),
    FLAG(0, "no-fleet", &no_fleet, "train: do not", FOR_TRAIN),
    FLAG(0, "share", &share, "train: share a state's evidence among services (default)", FOR_TRAIN),
    FLAG(0, "no-share", &no_share, "train: do not", FOR_TRAIN),
    REAL(0, "deviation", "X", &deviation, 1e-6, 1e6,
         "train: a state's starting deviation (default 3; 1 if learnt row by row)", FOR_TRAIN),
    FLAG(0, "pairs", &pairs, "train: also learn every pair of states", FOR_TRAIN),
    LIST(0, "continuous", "GLOB", &patterns[PATTERN_CONTINUOUS],
         "train: columns that are measurements", FOR_TRAIN),
    COUNT(0, "bins", &bins, 2, MAX_BINS, "train: ranges of each of those (default 8)", FOR_TRAIN),
    LIST(0, "keep", "GLOB", &patterns[PATTERN_KEEP], "train: read only these columns", FOR_TRAIN),
    LIST(0, "drop", "GLOB", &patterns[PATTERN_DROP], "train: leave these columns out", FOR_TRAIN),
    COUNT(0, "passes", &training.passes, 0, 1000, "train: shuffled passes; 0 is once, in order",
          FOR_TRAIN),
    COUNT(0, "seed", &training.seed, 0, UINT32_MAX, "train: seed of the shuffling (default 0)",
          FOR_TRAIN),
    COUNT(0, "explain", &predicting.reasons, 0, 1000, "predict: reasons to give (default 3)",
          FOR_PREDICT),
    FLAG(0, "learn", &learn, "predict: then learn from each row, and save the model", FOR_PREDICT),
    COUNT(0, "curves", &curves.count, 1, 99, "show: the density of this many beliefs, to plot",
          FOR_SHOW),
    TEXT(0, "of-node", "NAME", &curves.node, "show: the curves of this node, not of the fleet",
         FOR_SHOW),
    TEXT(0, "of-class", "NAME", &curves.class_name, "show: the curves of this class", FOR_SHOW),
    {0},
};

static double switch_of(bool on, bool off)
{
    return on ? 1 : off ? 0 : NAN;
}

/* Sets each setting that no option gives to NaN. */
static int read_settings(double settings[SETTING_COUNT], struct error *err)
{
    settings[SETTING_BY_NODE] = switch_of(by != NOT_FOUND, false);
    settings[SETTING_FLEET] = switch_of(fleet, no_fleet || plain);
    settings[SETTING_SHARE] = switch_of(share, no_share || plain);
    settings[SETTING_PAIRS] = switch_of(pairs, false);
    settings[SETTING_HARD] = switch_of(hard, false);
    settings[SETTING_DEVIATION] = plain && isnan(deviation) ? 1 : deviation;
    settings[SETTING_FORGET] = forget;
    settings[SETTING_BINS] = bins ? (double)bins : NAN;
    if (parse_duration_option("ahead", ahead, &settings[SETTING_AHEAD], err) < 0)
        return -1;
    return parse_duration_option("every", every, &settings[SETTING_EVERY], err);
}

/* Copies the options into the model. Fails on one that contradicts a trained model. */
static int apply_options(struct trueexplain_model *model, enum verb verb, struct error *err)
{
    double settings[SETTING_COUNT];
    if (read_settings(settings, err) < 0)
        return -1;
    predicting.ahead = isnan(settings[SETTING_AHEAD]) ? 0 : settings[SETTING_AHEAD];
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        bool may_change = !model_path || i == SETTING_FORGET || i == SETTING_EVERY ||
                          i == SETTING_HARD || (i == SETTING_AHEAD && verb == PREDICT && !learn);
        if (isnan(settings[i]) || settings[i] == model->settings[i])
            continue;
        if (!may_change)
            return fail_usage(err,
                              "%s was trained with another %s--%s; leave that out, or train anew",
                              model_path, plain ? "--plain or " : "", trueexplain_setting_names[i]);
        model->settings[i] = settings[i];
    }
    for (size_t use = 0; use < PATTERN_USES; use++)
        for (size_t i = 0; i < patterns[use].count; i++)
            names_add(&model->patterns[use], patterns[use].items[i]);
    if (model_path && training.healthy &&
        !same_text(training.healthy, model->classes.items[model->normal]))
        return fail_usage(err, "the normal class of %s is '%s'; leave out --healthy", model_path,
                          model->classes.items[model->normal]);
    if (label) {
        free(model->label);
        model->label = mem_strdup(label);
    }
    if (plain && training.passes == NOT_FOUND)
        training.passes = 0;
    return 0;
}

static int prepare(struct job *job, struct error *err)
{
    struct text_list *operands = &job->operands;
    enum verb verb = job->verb;
    if (verb == SHOW && !model_path && operands->count == 1)
        model_path = operands->items[--operands->count];
    if (verb != TRAIN && !model_path)
        return fail_usage(err, "name a model with -m");
    if (verb == SHOW && operands->count > 0)
        return fail_usage(err, "show reads only the model; leave out '%s'", operands->items[0]);
    if (verb == SHOW && curves.count == 0 && (curves.node || curves.class_name))
        return fail_usage(err, "--of-node and --of-class choose curves; give --curves too");
    if (learn && same_text(model_path, "-"))
        return fail_usage(err, "--learn saves the model, so it must be in a file");
    job->writing.table.fitted = verb == SHOW;
    job->writing.table.abridged = false;
    job->reading.csv.words_may_follow = true;
    input.paths = operands;
    input.reading = &job->reading;
    predicting.save_to = learn ? model_path : NULL;
    return 0;
}

static int show(struct trueexplain_model *model, struct sink *out, struct error *err)
{
    if (curves.count == 0)
        return trueexplain_show(model, out, err);
    struct sink *stage = density_curves_new(&curves, out);
    int status = trueexplain_show(model, stage, err) < 0 ? -1 : sink_finish(stage, err);
    sink_free(stage);
    return status;
}

static int run_verb(struct trueexplain_model *model, struct job *job, struct error *err)
{
    if (job->verb == SHOW)
        return show(model, job->sink, err);
    if (job->verb == PREDICT)
        return trueexplain_predict(model, input, &predicting, job->out, err);
    return trueexplain_train(model, input, &training, err) < 0
               ? -1
               : trueexplain_model_write(model, job->sink, err);
}

static int run(struct job *job, struct error *err)
{
    struct trueexplain_model *model =
        model_path ? trueexplain_model_load(model_path, err) : trueexplain_model_new();
    int status =
        model && apply_options(model, job->verb, err) == 0 ? run_verb(model, job, err) : -1;
    trueexplain_model_free(model);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "trueexplain",
        .operands = "train|predict|show [FILE]...",
        .summary = "Learn which states of services mean a fault, predict it, and say why.",
        .example = "trueexplain train --label nagiosdrained -o drain.model states.csv\n"
                   "  trueexplain predict -m drain.model states.csv | tsscore --healthy 0\n"
                   "  trueexplain show -m drain.model",
        .options = options,
        .verbs = verbs,
        .prepare = prepare,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
