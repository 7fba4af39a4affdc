#include "active/ask/prompt.h"
#include "cli/cli.h"

static bool has_quit;
static size_t quit_status;
static struct prompt_options asking = {.metrics = 8, .has_quit = &has_quit};

static const struct cli_option options[] = {
    TEXT('w', "windows", "FILE", &asking.windows, "show the metrics of these windows"),
    COUNT(0, "metrics", &asking.metrics, 1, 100, "metrics to show (default 8)"),
    LIST(0, "class", "NAME", &asking.classes, "offer this class too"),
    TEXT(0, "healthy", "NAME", &asking.healthy, "the normal class, if the input does not tell"),
    TEXT(0, "keys", "FILE", &asking.keys, "read the keys from a file, not from the terminal"),
    TEXT(0, "oracle", "LABELS", &asking.oracle,
         "let this labels file answer, in place of a person"),
    TEXT(0, "silences", "FILE", &asking.silences,
         "after 'no fault', offer to add a silence to this rules file"),
    LIST(0, "samples", "FILE", &asking.samples,
         "find the silence's program and user in these samples"),
    COUNT(0, "quit-status", &quit_status, 0, 125, "exit with this status on quitting (default 0)"),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    asking.labels = job_take_operand(job);
    if (!asking.labels || strcmp(asking.labels, "-") == 0)
        return fail_usage(err, "name the labels file to add the answers to");
    if (same_text(job->writing.path, asking.labels))
        return fail_usage(err, "-o would replace the labels file; leave it out");
    if (asking.oracle && asking.keys)
        return fail_usage(err, "give only one of --oracle and --keys");
    job_is_a_listing(job);
    return 0;
}

static int run(struct job *job, struct error *err)
{
    return job_pump(job, prompt_new(&asking, job->sink), err);
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "allabel",
        .operands = "LABELS [FILE]...",
        .summary = "Show a person each queried stretch, and add the answers to a labels file.",
        .example =
            "rfpredict -m node.model pool.zst | alquery | allabel --windows windows.zst labels.csv",
        .options = options,
        .prepare = prepare,
        .run = run,
    };
    int status = cli_main(&tool, argc, argv);
    return status == 0 && has_quit ? (int)quit_status : status;
}
