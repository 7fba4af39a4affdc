#include "cli/signal_options.h"
#include "cli/verdict_output.h"
#include "detect/baseline/detect_stage.h"

static struct detect_options detecting;
static double false_alarms = USUAL_FALSE_ALARMS;
static bool changes_only;
static const char *step, *period, *accept_after = "1d";

static const struct cli_option options[] = {
    CHANGES_OPTION(changes_only),
    REAL(0, "false-alarms", "N", &false_alarms, 0.001, 24,
         "accept about this many a day on a node (default 0.5)"),
    TEXT(0, "accept", "TIME", &accept_after,
         "a change that lasts this long is normal (default 1d)"),
    TEXT(0, "state", "FILE", &detecting.state, "keep what is learnt in this file, across runs"),
    COUNT(0, "explain", &detecting.watching.reasons, 0, 1000,
          "give the N metrics that deviate most"),
    STEP_OPTION(step),
    PERIOD_OPTION(period),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    detecting.steps.threads = job->threads;
    detecting.saves_at_end_only = job->writing.path != NULL;
    detecting.watching.baseline.strictness = strictness_for(false_alarms);
    if (parse_period_option("step", step, &detecting.steps.step, err) < 0 ||
        parse_period_option("period", period, &detecting.steps.period, err) < 0)
        return -1;
    return parse_duration_option("accept", accept_after, &detecting.watching.baseline.accept_after,
                                 err);
}

static int run(struct job *job, struct error *err)
{
    if (changes_only)
        job_keep_changes(job);
    struct sink *stage = detect_stage_new(&detecting, job->sink, job->out, err);
    return job_pump_samples(job, (struct log_options){0}, stage, err);
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsdetect",
        .operands = "[[SOURCE=]FILE]...",
        .summary = "Learn each node's normal as its samples go by, and say what departs from it.",
        .example = "tail -n +1 -F app.csv | tsdetect --state baseline --changes",
        .options = options,
        .prepare = prepare,
        .run = run,
        .shares_out_nodes = true,
    };
    return cli_main(&tool, argc, argv);
}
