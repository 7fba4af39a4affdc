/* tsexamples turns samples and labels into the rows to train on. */
#include "cli/cli.h"
#include "cli/rule_options.h"
#include "cli/sample_input.h"
#include "cli/window_options.h"
#include "detect/check/class_census.h"
#include "feature/extract.h"
#include "io/output.h"
#include "label/labeller.h"
#include "label/thinning.h"
#include "series/window/augment.h"

static struct window_arguments given;
static struct augment_options augmenting = USUAL_AUGMENTATION;
static struct extract_options extracting = {.sets = "robust"};
static size_t enough = 2000;
static const char *labels_path, *assessments;
static bool reads_windows;
static struct rule_files rule_files;

static const struct cli_option options[] = {
    WINDOW_OPTIONS(given),
    COUNT(0, "enough", &enough, 1, 1e9,
          "past this many windows of a class, take none that overlap (default 2000)"),
    COUNT(0, "copies", &augmenting.copies, 0, 100, "shifted copies of each window (default 1)"),
    COUNT(0, "seed", &augmenting.seed, 0, UINT32_MAX, "seed of the shifts (default 0)"),
    TEXT('f', "features", "SETS", &extracting.sets, "the sets of features (default robust)"),
    FLAG(0, "from-windows", &reads_windows, "read the windows of tswin, in place of samples"),
    TEXT(0, "assess", "FILE", &assessments,
         "write a statement 'class' there for each class that refines a check"),
    RULE_OPTIONS(rule_files),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    job->reading.needed = window_needs(&given.options);
    if (!(labels_path = job_take_operand(job)))
        return fail_usage(err, "name a labels file");
    return window_options_parse(&given, &(struct recipe){0}, err);
}

static int make_examples(struct job *job, struct labels *labels, const struct rules *rules,
                         struct buf *found, struct error *err)
{
    enum { WINDOWS, CENSUS, LABELS, THINNING, COPIES, FEATURES, STAGES };
    struct sink *stages[STAGES] = {[FEATURES] = extractor_new(&extracting, job->sink, err)};
    if (!stages[FEATURES])
        return -1;
    stages[COPIES] = augmenter_new(&augmenting, stages[FEATURES]);
    stages[THINNING] = thinner_new(enough, labels, stages[COPIES]);
    struct sink *first = stages[LABELS] = labeller_new(labels, stages[THINNING]);
    if (assessments)
        first = stages[CENSUS] = class_census_new(rules, labels, found, first);
    given.options.shortest_fault = labels_shortest_fault(labels);
    int status = 0;
    if (reads_windows) {
        for (enum read_status read;
             status == 0 && (read = reader_push(job->in, true, first, err)) != READ_END;)
            status = read == READ_FAILED ? -1 : 0;
    } else {
        stages[WINDOWS] = windower_new(&given.options, first);
        status = job_read_samples(job, (struct log_options){.twins = TWINS_ARE_RUNS},
                                  stages[WINDOWS], err);
    }
    for (size_t i = WINDOWS; i < STAGES && status == 0; i++)
        status = stages[i] ? sink_finish(stages[i], err) : 0;
    for (size_t i = 0; i < STAGES; i++)
        sink_free(stages[i]);
    return status;
}

static int run(struct job *job, struct error *err)
{
    struct rules rules = {0};
    struct buf found = {0};
    struct labels *labels = labels_load(labels_path, err);
    bool is_done = labels && (!assessments || rules_load(&rules, &rule_files, NULL, err) == 0) &&
                   make_examples(job, labels, &rules, &found, err) == 0 &&
                   (!assessments || write_whole_file(&found, assessments, err) == 0);
    buf_free(&found);
    rules_free(&rules);
    labels_free(labels);
    return is_done ? 0 : -1;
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
