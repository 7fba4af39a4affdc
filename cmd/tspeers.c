#include "cli/signal_options.h"
#include "cli/verdict_output.h"
#include "detect/peers/peer_stage.h"
#include "verdict/ranking.h"

static struct signal_arguments given;
static struct peer_options comparing;
static const char *step;
static bool changes_only;

static const struct cli_option options[] = {
    CHANGES_OPTION(changes_only),
    TEXT(0, "by", "KEY", &comparing.by, "peers share this column's value (default: job)"),
    COUNT(0, "explain", &comparing.reasons, 0, 1000, "give the N metrics that deviate most"),
    STEP_OPTION(step),
    SIGNAL_OPTIONS(given),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    comparing.threads = job->threads;
    if (parse_period_option("step", step, &comparing.step, err) < 0)
        return -1;
    return signal_options_parse(&given, &comparing.signals, err);
}

static int run(struct job *job, struct error *err)
{
    bool ranks =
        job->writing.format == FORMAT_TABLE && job->writing.table.abridged && !changes_only;
    if (ranks)
        writer_use_printer(job->out, ranking_sink_new);
    if (changes_only)
        job_keep_changes(job);
    return job_pump_samples(job, (struct log_options){.needs_time_order = true},
                            peer_stage_new(&comparing, job->sink), err);
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tspeers",
        .operands = "[[SOURCE=]FILE]...",
        .summary = "Compare nodes that should be alike, and name the odd one out.",
        .example = "tsjoin store/* | tspeers",
        .options = options,
        .prepare = prepare,
        .run = run,
        .shares_out_nodes = true,
    };
    return cli_main(&tool, argc, argv);
}
