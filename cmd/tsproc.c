/* tsproc samples this machine's /proc and /sys. */
#include <unistd.h>

#include "base/ticker.h"
#include "cli/cli.h"
#include "sampler/sampler.h"
#include "stream/set_keys.h"
#include "text/timestamp.h"

static struct proc_options sampling = {.proc = "/proc", .sys = "/sys"};
static const char *period = "1";
static size_t count;

static const struct cli_option options[] = {
    FLAG('a', "all", &sampling.all, "also pressure, devices, sensors and the leading processes"),
    FLAG(0, "usage", &sampling.usage, "as --all, and the programs, users and jobs that use most"),
    TEXT('p', "period", "SECONDS", &period, "time between samples (default 1)"),
    COUNT('n', "count", &count, 1, 1e15, "stop after this many samples"),
    TEXT(0, "proc", "DIRECTORY", &sampling.proc, "read this in place of /proc"),
    TEXT(0, "sys", "DIRECTORY", &sampling.sys, "with --all, read this in place of /sys"),
    {0},
};

static int write_samples(struct job *job, struct proc_sampler *sampler, double seconds,
                         struct error *err)
{
    struct set_keys set_keys = {.settings = &job->reading.settings};
    struct row row;
    double time = 0;
    int status = 0;
    for (size_t taken = 0; status == 0 && (!count || taken < count) && await_tick(seconds, &time);
         taken++)
        if (proc_sample(sampler, time, &row, err) < 0 || set_keys_apply(&set_keys, &row, err) < 0 ||
            sink_row(job->sink, &row, err) < 0 || writer_flush(job->out, err) < 0)
            status = -1;
    set_keys_free(&set_keys);
    return status;
}

static int run(struct job *job, struct error *err)
{
    double seconds;
    if (!parse_seconds(period, &seconds) || !(seconds >= 1e-3 && seconds <= 86400))
        return fail_usage(err, "--period takes 0.001 to 86400 seconds, not '%s'", period);
    if (job->operands.count)
        return fail_usage(err, "it reads no file, but was given '%s'", job->operands.items[0]);
    char node[256] = "";
    gethostname(node, sizeof node - 1);
    sampling.node = node;
    sampling.all |= sampling.usage;
    struct proc_sampler *sampler = proc_sampler_new(&sampling);
    int status = write_samples(job, sampler, seconds, err);
    proc_sampler_free(sampler);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsproc",
        .operands = "",
        .summary = "Sample this machine's meminfo, vmstat and stat under LDMS's names, or with "
                   "--all much more.",
        .example =
            "tsproc | tswin -m node.model | tsfeat -m node.model | rfpredict -m node.model | vote",
        .options = options,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
