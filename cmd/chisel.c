#include "base/bounds.h"
#include "cli/cli.h"
#include "select/selector.h"

enum { USUAL_KEEP = 2000 };

static size_t keep;
static bool rank;

static const struct cli_option options[] = {
    COUNT('k', "keep", &keep, 1, MAX_COLUMNS, "columns to keep (default 2000; with --rank, all)"),
    FLAG(0, "rank", &rank, "write the ranking in place of the rows"),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    (void)err;
    job->writing.table.fitted = rank;
    return 0;
}

static int run(struct job *job, struct error *err)
{
    return job_pump(job,
                    selector_new(keep   ? keep
                                 : rank ? MAX_COLUMNS
                                        : USUAL_KEEP,
                                 rank, job->sink, err),
                    err);
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "chisel",
        .operands = "[FILE]...",
        .summary = "Keep the features that tell the classes apart best, by chi-square.",
        .example = "chisel -k 2000 features.zst | rftrain -o node.model",
        .options = options,
        .prepare = prepare,
        .run = run,
        .needs_whole_input = true,
    };
    return cli_main(&tool, argc, argv);
}
