/* tsinject puts a known fault on this machine for a bounded time. */
#include <string.h>
#include <sys/prctl.h>

#include "cli/cli.h"
#include "inject/stressor.h"
#include "stream/table_builder.h"

enum { MAX_COMMAND_BYTES = 15 }; /* the kernel's limit */

static struct stress_settings settings = {.seconds = 60, .workers = 1};
static const char *command_name;

static const struct cli_option options[] = {
    REAL(0, "seconds", "SECONDS", &settings.seconds, 0.01, 86400, "how long to run (default 60)"),
    REAL(0, "rate", "N", &settings.rate, 0.01, 1e6,
         "units leaked a second, or each worker's operations"),
    COUNT(0, "limit", &settings.limit, 1, 1e7, "the most MiB, files, threads or zombies to take"),
    COUNT(0, "workers", &settings.workers, 1, MAX_STRESS_WORKERS, "threads that work (default 1)"),
    TEXT(0, "path", "PATH", &settings.path, "the directory to write in, or the file to reread"),
    TEXT(0, "name", "NAME", &command_name, "the command name that ps shows"),
    {0},
};

static int run(struct job *job, struct error *err)
{
    if (job->operands.count != 1)
        return fail_usage(err, "name one stressor");
    if (command_name && (!*command_name || strlen(command_name) > MAX_COMMAND_BYTES))
        return fail_usage(err, "--name takes 1 to %d bytes, not '%s'", MAX_COMMAND_BYTES,
                          command_name);
    if (command_name)
        prctl(PR_SET_NAME, command_name);
    double amount;
    if (stressor_run(job->operands.items[0], &settings, &amount, err) < 0)
        return -1;
    struct table_builder table = {.out = job->sink};
    table_begin(&table);
    table_add_text(&table, "stressor");
    table_add_number(&table, "amount");
    table_put_text(&table, job->operands.items[0]);
    table_put_number(&table, amount);
    return table_end(&table, err);
}

static int prepare(struct job *job, struct error *err)
{
    (void)err;
    job_is_a_listing(job);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsinject",
        .operands = "STRESSOR",
        .summary = "Put a known fault on this machine for a bounded time. The leaks are memory, "
                   "shared,\nspace, files, threads and zombies; the others are spin, switch, fork, "
                   "io, tcp, touch\nand reread.",
        .example = "tsinject --rate 10 --seconds 120 --name leaky memory",
        .options = options,
        .prepare = prepare,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
