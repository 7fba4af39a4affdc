/* tsevents picks the events that matter from the logs of the kernel, Nagios and Slurm. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "detect/check/rules.h"
#include "detect/events/events.h"
#include "stream/source_name.h"
#include "text/moment.h"

static struct events_options events;
static struct rule_files rule_files;
static const char *boot, *written;
static bool lists;

static const struct cli_option options[] = {
    TEXT(0, "boot", "TIME", &boot, "when the node booted, for stamps like [12.3]; or local"),
    TEXT(0, "written", "TIME", &written, "dates with no year are in the 12 months up to this"),
    FLAG(0, "sort", &events.sort, "read all input to its end, and sort it by time"),
    LIST(0, "add-rules", "FILE", &rule_files.added, "add the messages of this file; it may repeat"),
    FLAG(0, "list", &lists, "print the built-in messages"),
    {0},
};

/* A bare year would pass for Unix seconds. */
static int refuse_year(const char *option, const char *text, struct error *err)
{
    if (text && strlen(text) == 4 && strspn(text, "0123456789") == 4)
        return fail_usage(err, "--%s takes a time such as '2026-03-01 08:00', not '%s'", option,
                          text);
    return 0;
}

static bool reads_only_files(const struct text_list *operands)
{
    struct stat status;
    for (size_t i = 0; i < operands->count; i++) {
        const char *path;
        free(split_source_name(operands->items[i], &path));
        if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
            return false;
    }
    return operands->count || (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode));
}

/* A terminal's table fits its columns to the rows, unless it would have to wait for them. */
static int prepare(struct job *job, struct error *err)
{
    if (lists)
        job_is_a_listing(job);
    job->writing.table.fitted =
        job->writing.table.abridged && (events.sort || reads_only_files(&job->operands));
    if (job->reading.headers.count > 1)
        return fail_usage(err, "--header is for the output of sacct, and is given once");
    struct log_dates *dates = &events.reading.dates;
    *dates = (struct log_dates){NAN, NAN};
    if (refuse_year("boot", boot, err) < 0 || refuse_year("written", written, err) < 0 ||
        parse_boot_option(boot, &dates->boot, err) < 0)
        return -1;
    return parse_time_option("written", written, &dates->written, err);
}

static int flush(void *writer, struct error *err)
{
    return writer_flush(writer, err);
}

static int run(struct job *job, struct error *err)
{
    if (lists) {
        buf_add_text(writer_plain_text(job->out), builtin_messages);
        return 0;
    }
    struct rules rules = {0};
    events.paths = &job->operands;
    events.reading.messages = &rules.messages;
    events.settings = &job->reading.settings;
    events.reading.header = job->reading.headers.count ? job->reading.headers.items[0] : NULL;
    events.idle = flush;
    events.context = job->out;
    int status =
        rules_load(&rules, &rule_files, NULL, err) < 0 ? -1 : events_run(&events, job->sink, err);
    rules_free(&rules);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsevents",
        .operands = "[[NODE=]FILE]...",
        .summary = "Pick the events that matter from the logs of the kernel, Nagios and Slurm.",
        .example = "tsevents /var/log/kern.log* nagios.log",
        .options = options,
        .prepare = prepare,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
