/* alstretch cuts the series in a file of windows at their change points. */
#include "active/stretch/cut.h"
#include "active/stretch/infer.h"
#include "cli/cli.h"

static const char *answers_path, *predictions;

static const struct cli_option options[] = {
    TEXT(0, "infer", "LABELS", &answers_path,
         "read stretches, and label those that these answers settle"),
    TEXT(0, "verdicts", "FILE", &predictions,
         "with --infer, leave out what these predictions contradict"),
    {0},
};

static int run(struct job *job, struct error *err)
{
    if (!answers_path)
        return job_pump(job, stretch_cutter_new(job->sink, err), err);
    struct labels *answers = labels_load(answers_path, err);
    int status = answers ? job_pump(job, inferrer_new(answers, predictions, job->sink), err) : -1;
    labels_free(answers);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "alstretch",
        .operands = "[FILE]...",
        .summary = "Cut the series in windows into stretches that one answer can label.",
        .example = "alstretch -o stretches windows.zst; alquery --stretches stretches pool.zst",
        .options = options,
        .run = run,
        .needs_whole_input = true,
    };
    return cli_main(&tool, argc, argv);
}
