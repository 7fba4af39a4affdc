/* tsjob says how one job ended and whose doing that was. With --run it makes the job's record. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/report_steps.h"
#include "cli/rule_options.h"
#include "cli/signal_options.h"
#include "forensics/investigate.h"
#include "forensics/output/job_document.h"
#include "sampler/command.h"
#include "text/moment.h"

static struct forensics_options asked;
static struct signal_arguments given;
static struct text_list remarks;
static const char *id, *html, *sacct, *boot;
static bool writes_samples, tells_span;
static size_t record_fd;
static struct inherited_signals signals;
static int command_status = -1;

static const struct cli_option options[] = {
    TEXT(0, "html", "FILE", &html, "also write a page, with the job's nodes on one plot"),
    TEXT(0, "sacct", "FILE", &sacct, "sacct's output, to read if no other file has the job"),
    TEXT(0, "boot", "TIME", &boot, "when the node booted, for stamps like [12.3]; or local"),
    TEXT(0, "verdicts", "FILE", &asked.verdicts, "a model's predictions about the same samples"),
    TEXT(0, "healthy", "NAME", &asked.normal_class,
         "the model's normal class, if it does not tell"),
    FLAG(0, "samples", &writes_samples, "write the samples of the job's time, for a model"),
    FLAG(0, "span", &tells_span, "print the first and the last second to fetch, and the nodes"),
    LIST(0, "remark", "TEXT", &remarks, "a line to put under the heading"),
    COUNT(0, "run", &record_fd, 3, 1e6,
          "run the operands, and write their sacct record to this descriptor"),
    RULE_OPTIONS(asked.rules),
    SIGNAL_OPTIONS(given),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    job->writes_text &= !writes_samples;
    job->writing.table.fitted = !writes_samples;
    if (job->operands.count == 0)
        return fail_usage(err, record_fd ? "name a command to run" : "name a job");
    id = record_fd ? NULL : job_take_operand(job);
    return parse_boot_option(boot, &asked.boot, err) < 0
               ? -1
               : signal_options_parse(&given, &asked.signals, err);
}

static int run_command(struct job *job, struct error *err)
{
    struct buf record = {0};
    writer_plain_text(job->out);
    list_add(&job->operands, NULL);
    job->operands.count--;
    int status = command_run((char *const *)job->operands.items, &signals, (int)record_fd,
                             &command_status, &record, err);
    /* The command's status counts, even if nothing is left to read its record. */
    signal(SIGPIPE, SIG_IGN);
    if (status == 0 && dprintf((int)record_fd, "%s", buf_text(&record)) < 0)
        status = fail(err, "cannot write the record: %s", strerror(errno));
    close((int)record_fd);
    buf_free(&record);
    return status;
}

static int report(const struct investigation *investigation, struct job *job, struct error *err)
{
    struct job_outcome outcome = judge_job(investigation);
    struct document document;
    document_job(&document, investigation, &outcome, html);
    int status = job->writes_text ? 0 : job_write_row(investigation, &outcome, job->sink, err);
    status = status < 0 ? -1 : report_deliver(&document, job, html, err);
    document_free(&document);
    free(outcome.sentence);
    return status;
}

static int write_samples(struct log_set *logs, struct span span, struct job *job, struct error *err)
{
    char *since = mem_format("%.3f", span.start),
         *until = isnan(span.end) ? NULL : mem_format("%.3f", span.end);
    int status = report_write_samples(
        logs, &(struct filter_options){.since = since, .until = until}, job, err);
    free(since);
    free(until);
    return status;
}

static void tell_span(struct buf *to, const struct job_record *record)
{
    struct span span = job_surroundings(record);
    buf_add_format(to, "%.0f %.0f", span.start, fmin(span.end, unix_seconds()));
    for (size_t i = 0; i < record->nodes.count; i++)
        buf_add_format(to, " %s", record->nodes.items[i]);
    buf_add_char(to, '\n');
}

static int run(struct job *job, struct error *err)
{
    if (record_fd)
        return run_command(job, err);
    struct job_record record = job_record_named(id);
    struct investigation investigation = {.options = &asked};
    struct log_set logs;
    int status = report_open_logs(&logs, job, html, &remarks, &investigation.remarks, err);
    status = status < 0 ? -1 : job_record_find(&record, &logs, sacct, err);
    struct span needed = job_surroundings(&record);
    logs.reading.needed_span = &needed;
    asked.job = &record;
    asked.threads = job->threads;
    if (status == 0 && tells_span)
        tell_span(writer_plain_text(job->out), &record);
    else if (status == 0 && writes_samples)
        status = write_samples(&logs, record.span, job, err);
    else if (status == 0 && (status = investigate(&investigation, &logs, job->out, err)) == 0)
        status = report(&investigation, job, err);
    log_set_free(&logs);
    investigation_free(&investigation);
    job_record_free(&record);
    asked.job = NULL;
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsjob",
        .operands = "ID [FILE|DIRECTORY]...",
        .summary = "Say how a job ended, whose doing that was, and what it used.",
        .example = "tsjob 4412 store/ sacct.txt syslog",
        .options = options,
        .prepare = prepare,
        .run = run,
        .needs_whole_input = true,
        .writes_text = true,
    };
    asked = usual_forensics_options();
    signals = inherited_signals();
    int status = cli_main(&tool, argc, argv);
    if (command_status >= 0)
        end_as_command(command_status);
    return status;
}
