#include "cli/sample_input.h"
#include "cli/signal_options.h"
#include "series/conversion/signal_stage.h"
#include "signal/list.h"

static struct signal_arguments given;
static bool in_detail, lists;

static const struct cli_option options[] = {
    SIGNAL_OPTIONS(given),
    FLAG(0, "detail", &in_detail, "add each device's signals, and the leading processes"),
    FLAG(0, "list", &lists, "list the signals, their units and where they come from"),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    (void)err;
    if (lists)
        job_is_a_listing(job);
    return 0;
}

static int run(struct job *job, struct error *err)
{
    struct signal_options converting;
    if (lists)
        return signal_list_write(job->sink, err);
    if (signal_options_parse(&given, &converting, err) < 0)
        return -1;
    return job_pump_samples(job, (struct log_options){0},
                            signal_stage_new(&converting, in_detail, job->sink), err);
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tssignal",
        .operands = "[[SOURCE=]FILE]...",
        .summary = "Translate any collector's samples into one vocabulary of signals.",
        .example = "tssignal store/* | tscat --keep 'cpu.*'",
        .options = options,
        .prepare = prepare,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
