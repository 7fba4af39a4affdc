/* tsjoin merges samples from several sources by node and time. */
#include "cli/cli.h"
#include "cli/model_metrics.h"
#include "cli/sample_input.h"
#include "series/follow/follow.h"
#include "text/units.h"

static struct follow_options following;
static const char *backlog;
static bool follow;
static struct text_list models;

static const struct cli_option options[] = {
    FLAG(0, "follow", &follow, "follow LDMS's store: a directory, or DIRECTORY/SOURCE"),
    FLAG(0, "newest", &following.from_newest, "with --follow, start at each source's newest file"),
    TEXT(0, "backlog", "SIZE", &backlog, "and read only its last SIZE, such as 16M"),
    FLAG(0, "once", &following.once, "and end where the files end now"),
    LIST('m', "model", "FILE", &models, "read only the metrics that a model reads"),
    {0},
};

static int run(struct job *job, struct error *err)
{
    struct amount size = {0};
    if (job->operands.count == 0)
        return fail_usage(err, "name the files to join");
    if (!follow && (following.from_newest || backlog || following.once))
        return fail_usage(err, "--%s needs --follow",
                          following.from_newest ? "newest"
                          : backlog             ? "backlog"
                                                : "once");
    if (backlog && (scan_amount(backlog, &size) != strlen(backlog) ||
                    size.dimension == IN_SECONDS || !(size.value >= 1)))
        return fail_usage(err, "--backlog takes a size such as 16M, not '%s'", backlog);
    following.backlog = size.value;
    job->reading.wide = true;
    struct model_metrics metrics = {0};
    int status = model_metrics_load(&metrics, &models, &job->reading, err);
    if (status == 0)
        status = follow ? follow_and_join(&job->operands, &following, &job->reading, job->out, err)
                        : job_read_samples(job, (struct log_options){.twins = TWINS_ARE_SOURCES},
                                           job->sink, err);
    model_metrics_free(&metrics);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsjoin",
        .operands = "[SOURCE=]FILE...",
        .summary =
            "Merge samples from several sources by node and time, as METRIC::SOURCE columns.",
        .example = "tsjoin meminfo=<(tail -n +1 -F meminfo) vmstat=<(tail -n +1 -F vmstat) | tswin",
        .options = options,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
