/* tsstore keeps the rows that pass through it in a folder of bounded size and age. */
#include "cli/signal_options.h"
#include "history/store_stage.h"
#include "text/shell_pattern.h"
#include "text/units.h"

static struct store_options storing = {.history.name = "samples"};
static const char *every, *size = "500M", *age = "30d";

static const struct cli_option options[] = {
    TEXT(0, "name", "NAME", &storing.history.name, "what its files start with (default samples)"),
    TEXT(0, "every", "SECONDS", &every, "keep only one row of each node in this time"),
    LIST(0, "drop", "GLOB", &storing.drop, "do not keep these columns"),
    LIST(0, "withhold", "GLOB", &storing.withheld, "keep these columns, but do not pass them on"),
    TEXT(0, "max-size", "SIZE", &size, "of the whole history (default 500M)"),
    TEXT(0, "max-age", "TIME", &age, "of the oldest file in it (default 30d)"),
    {0},
};

static bool parse_limit(const char *text, enum dimension dimension, double least, double *value)
{
    struct amount amount = {0};
    bool is_whole = scan_amount(text, &amount) == strlen(text);
    *value = amount.value;
    return is_whole && amount.dimension == dimension && amount.value >= least;
}

static int prepare(struct job *job, struct error *err)
{
    struct history_options *history = &storing.history;
    if (!parse_limit(size, IN_BYTES, 64 << 10, &history->most_bytes))
        return fail_usage(err, "--max-size takes a size from 64K, such as 500M, not '%s'", size);
    if (!parse_limit(age, IN_SECONDS, 1, &history->most_seconds))
        return fail_usage(err, "--max-age takes a time such as 30d, not '%s'", age);
    if (!extglob_matches("+([a-zA-Z0-9_])", history->name, 0))
        return fail_usage(err, "--name takes letters, digits and _, not '%s'", history->name);
    if (!(history->folder = job_take_operand(job)))
        return fail_usage(err, "name the history's folder");
    return parse_period_option("every", every, &storing.every, err);
}

static int run(struct job *job, struct error *err)
{
    return job_pump(job, store_stage_new(&storing, job->sink, err), err);
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsstore",
        .operands = "DIRECTORY [FILE]...",
        .summary = "Pass rows on, and keep them in a folder of bounded size and age.",
        .example = "tsproc --all | tsstore --every 5 history | tscheck --changes",
        .options = options,
        .prepare = prepare,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
