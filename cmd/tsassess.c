/* tsassess says of a model's predictions how grave they are, whose, and what to do. */
#include "cli/cli.h"
#include "cli/rule_options.h"
#include "detect/check/assessor.h"

static struct rule_files rule_files;

static const struct cli_option options[] = {
    RULE_OPTIONS(rule_files),
    {0},
};

static int run(struct job *job, struct error *err)
{
    struct rules rules = {0};
    int status = rules_load(&rules, &rule_files, NULL, err);
    if (status == 0)
        status = job_pump(job, assessor_new(&rules, job->sink), err);
    rules_free(&rules);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsassess",
        .operands = "[FILE]...",
        .summary = "Give a model's predictions a severity, a scope and an action.",
        .example = "rfpredict -m node.model test.zst | vote | tsassess",
        .options = options,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
