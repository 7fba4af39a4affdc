#include "cli/rule_options.h"
#include "cli/signal_options.h"
#include "cli/verdict_output.h"
#include "detect/check/check_stage.h"

static struct signal_arguments given;
static struct check_options checking;
static struct rule_files rule_files;
static const char *step;
static bool lists, changes_only;

static const struct cli_option options[] = {
    CHANGES_OPTION(changes_only),
    STEP_OPTION(step),
    FLAG(0, "states", &checking.writes_states, "write the state of each check, and no verdict"),
    RULE_OPTIONS(rule_files),
    FLAG(0, "list", &lists, "print the checks, as a file for --rules"),
    SIGNAL_OPTIONS(given),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    if (lists)
        job_is_a_listing(job);
    if (changes_only && checking.writes_states)
        return fail_usage(err, "--states gives no verdict that could change; leave out --changes");
    if (parse_period_option("step", step, &checking.step, err) < 0)
        return -1;
    return signal_options_parse(&given, &checking.signals, err);
}

static int run(struct job *job, struct error *err)
{
    struct buf text = {0};
    struct rules rules = {0};
    if (changes_only)
        job_keep_changes(job);
    int status = rules_load(&rules, &rule_files, lists ? &text : NULL, err);
    if (status == 0 && lists)
        buf_add_text(writer_plain_text(job->out), buf_text(&text));
    else if (status == 0)
        status = job_pump_samples(job, (struct log_options){0},
                                  check_stage_new(&rules, &checking, job->sink), err);
    rules_free(&rules);
    buf_free(&text);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tscheck",
        .operands = "[[SOURCE=]FILE]...",
        .summary = "Name known faults in any collector's samples, with no labels and no model.",
        .example = "tsproc --all | tscheck --changes",
        .options = options,
        .prepare = prepare,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
