#include <signal.h>
#include <unistd.h>

#include "cli/cli.h"
#include "io/fan_out.h"

static int run(struct job *job, struct error *err)
{
    if (job->operands.count == 0)
        return fail_usage(err, "name the pipes to write to");
    signal(SIGPIPE, SIG_IGN);
    writer_plain_text(job->out);
    return fan_out(STDIN_FILENO, &job->operands, err);
}

int main(int argc, char **argv)
{
    static const struct cli_option options[] = {{0}};
    static const struct tool tool = {
        .name = "tstee",
        .operands = "PIPE...",
        .summary = "Copy standard input to several pipes, so that no reader can stop the others.",
        .example = "tsproc --all | tstee >(tscheck --changes) >(tsdetect --changes)",
        .options = options,
        .run = run,
        .writes_text = true,
    };
    return cli_main(&tool, argc, argv);
}
