/* tsexamples turns samples and labels into the rows to train on. */
#include "cli/cli.h"
#include "cli/sample_input.h"
#include "cli/window_options.h"
#include "feature/extract.h"
#include "label/labeller.h"
#include "label/thinning.h"
#include "series/window/augment.h"

static struct window_arguments given;
static struct augment_options augmenting = USUAL_AUGMENTATION;
static struct extract_options extracting = {.sets = "robust"};
static size_t enough = 2000;
static const char *labels_path;

static const struct cli_option options[] = {
    WINDOW_OPTIONS(given),
    COUNT(0, "enough", &enough, 1, 1e9,
          "past this many windows of a class, take none that overlap (default 2000)"),
    COUNT(0, "copies", &augmenting.copies, 0, 100, "shifted copies of each window (default 1)"),
    COUNT(0, "seed", &augmenting.seed, 0, UINT32_MAX, "seed of the shifts (default 0)"),
    TEXT('f', "features", "SETS", &extracting.sets, "the sets of features (default robust)"),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    job->reading.needed = window_needs(&given.options);
    if (!(labels_path = job_take_operand(job)))
        return fail_usage(err, "name a labels file");
    return window_options_parse(&given, &(struct recipe){0}, err);
}

static int run(struct job *job, struct error *err)
{
    enum { WINDOWS, LABELS, THINNING, COPIES, FEATURES, STAGES };
    struct sink *stages[STAGES] = {[FEATURES] = extractor_new(&extracting, job->sink, err)};
    struct labels *labels = stages[FEATURES] ? labels_load(labels_path, err) : NULL;
    int status = -1;
    if (labels) {
        stages[COPIES] = augmenter_new(&augmenting, stages[FEATURES]);
        stages[THINNING] = thinner_new(enough, stages[COPIES]);
        stages[LABELS] = labeller_new(labels, stages[THINNING]);
        stages[WINDOWS] = windower_new(&given.options, stages[LABELS]);
        status = job_read_samples(job, (struct log_options){.twins = TWINS_ARE_RUNS},
                                  stages[WINDOWS], err);
    }
    for (size_t i = WINDOWS; i < STAGES && status == 0; i++)
        status = sink_finish(stages[i], err);
    for (size_t i = 0; i < STAGES; i++)
        sink_free(stages[i]);
    labels_free(labels);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsexamples",
        .operands = "LABELS [FILE]...",
        .summary = "Turn samples into the features of their labelled windows, to train on.",
        .example = "tsexamples labels.csv meminfo | chisel --varying | gbtrain -o mem.model",
        .options = options,
        .prepare = prepare,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
