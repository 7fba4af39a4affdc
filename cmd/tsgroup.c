/* tsgroup: summary statistics for groups of rows. */
#include "cli/cli.h"
#include "summary/group_statistics.h"

static struct group_options grouping;

static const struct cli_option options[] = {
    LIST(0, "by", "COLUMN", &grouping.by, "make a group of each value of this column"),
    LIST('s', "stat", "STATISTIC", &grouping.statistics,
         "[NAME=]FUNCTION(COLUMN)[:FORMAT], or count (the default)"),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    (void)err;
    job->writing.table.fitted = true;
    if (grouping.statistics.count == 0)
        list_add(&grouping.statistics, "count");
    return 0;
}

static int run(struct job *job, struct error *err)
{
    return job_pump(job, group_statistics_new(&grouping, job->sink, err), err);
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsgroup",
        .operands = "[FILE]...",
        .summary = "Write the count, sum, share, mean, sd, min, median or max of groups of rows.",
        .example = "tsgroup --by job -s count -s 'free=median(MemFree)' --to table meminfo",
        .options = options,
        .prepare = prepare,
        .run = run,
        .needs_whole_input = true,
    };
    return cli_main(&tool, argc, argv);
}
