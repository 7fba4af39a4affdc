/* tsfindings says what happened on some nodes, from any mix of their logs. */
#include "base/clock.h"
#include "cli/report_steps.h"
#include "cli/rule_options.h"
#include "cli/signal_options.h"
#include "forensics/investigate.h"
#include "forensics/output/finding_document.h"
#include "forensics/output/finding_rows.h"
#include "text/moment.h"
#include "text/number.h"
#include "text/timestamp.h"

static struct forensics_options asked;
static struct signal_arguments given;
static struct text_list remarks;
static const char *html, *since, *until, *healthy_since, *healthy_until, *around, *boot, *window;
static bool writes_samples, tells_span;

static const struct cli_option options[] = {
    TEXT(0, "html", "FILE", &html, "also write a page with a timeline and plots"),
    TEXT(0, "around", "TIME", &around, "rank the metrics that changed at this time"),
    TEXT(0, "since", "TIME", &since, "report only from this time on"),
    TEXT(0, "until", "TIME", &until, "report only on the time before this"),
    TEXT(0, "healthy-since", "TIME", &healthy_since,
         "the start of a span that is known to be healthy"),
    TEXT(0, "healthy-until", "TIME", &healthy_until, "its end"),
    LIST(0, "where", "NAME=VALUE", &asked.filtering.conditions, "read only the samples that match"),
    LIST(0, "keep", "GLOB", &asked.filtering.columns.keep, "read only these metrics"),
    LIST(0, "drop", "GLOB", &asked.filtering.columns.drop, "leave out these metrics"),
    LIST(0, "counters", "GLOB", &asked.counters, "metrics that are cumulative counters"),
    COUNT(0, "max-gap", &asked.max_gap, 0, 1e9, "missing samples that are no finding (default 3)"),
    TEXT('w', "window", "N", &window, "samples or time over which to smooth a metric"),
    REAL(0, "threshold", "SCORE", &asked.threshold, 0.001, 1e12,
         "raise it for fewer anomalies (default 3)"),
    TEXT(0, "boot", "TIME", &boot, "when the node booted, for stamps like [12.3]; or local"),
    TEXT(0, "verdicts", "FILE", &asked.verdicts, "a model's predictions about the same samples"),
    TEXT(0, "healthy", "NAME", &asked.normal_class,
         "the model's normal class, if it does not tell"),
    FLAG(0, "samples", &writes_samples, "write the joined samples, for a model, and no findings"),
    FLAG(0, "span", &tells_span, "print the first and the last second to fetch, and read nothing"),
    LIST(0, "remark", "TEXT", &remarks, "a line to put under the heading"),
    RULE_OPTIONS(asked.rules),
    SIGNAL_OPTIONS(given),
    {0},
};

static int parse_window(struct error *err)
{
    double samples = 0;
    if (window && !parse_duration(window, &asked.window_seconds) &&
        !(parse_number(window, &samples) && samples >= 1 && samples <= 1e9))
        return fail_usage(err, "--window takes a count of samples, or a time such as 5m");
    asked.window_samples = (size_t)samples;
    return 0;
}

static int prepare(struct job *job, struct error *err)
{
    job->writes_text &= !writes_samples;
    job->writing.table.fitted = !writes_samples;
    if (parse_span_options("", since, until, &asked.looked.start, &asked.looked.end, err) < 0 ||
        parse_span_options("healthy-", healthy_since, healthy_until, &asked.healthy.start,
                           &asked.healthy.end, err) < 0 ||
        parse_time_option("around", around, &asked.around, err) < 0 ||
        parse_boot_option(boot, &asked.boot, err) < 0 || parse_window(err) < 0)
        return -1;
    return signal_options_parse(&given, &asked.signals, err);
}

/* With --where job=ID, the report is that job's. */
static const char *job_asked_for(void)
{
    const struct text_list *conditions = &asked.filtering.conditions;
    const char *id = NULL;
    for (size_t i = 0; i < conditions->count; i++) {
        if (strncmp(conditions->items[i], "job=", strlen("job=")) != 0)
            continue;
        if (id || strpbrk(conditions->items[i], "*?["))
            return NULL;
        id = conditions->items[i] + strlen("job=");
    }
    return id && *id ? id : NULL;
}

static int report(const struct investigation *investigation, struct job *job, struct error *err)
{
    struct document document = {0};
    if (job->writes_text || html)
        document_findings(&document, investigation, html);
    int status = job->writes_text ? 0 : findings_write_rows(investigation, job->sink, err);
    status = status < 0 ? -1 : report_deliver(&document, job, html, err);
    document_free(&document);
    return status;
}

/* By default it is the last day. The hour before shows the checks how things stood. */
static void tell_span(struct job *job)
{
    double last = isfinite(asked.looked.end) ? asked.looked.end : unix_seconds(),
           first = isfinite(asked.looked.start) ? asked.looked.start : last - DAY_SECONDS;
    buf_add_format(writer_plain_text(job->out), "%.0f %.0f\n", floor(first - HOUR_SECONDS),
                   ceil(last));
}

static int run(struct job *job, struct error *err)
{
    if (tells_span) {
        tell_span(job);
        return 0;
    }
    struct job_record only = job_record_named(job_asked_for());
    asked.job = only.id ? &only : NULL;
    asked.threads = job->threads;
    struct investigation investigation = {.options = &asked};
    struct log_set logs;
    struct filter_options sampled = {
        .conditions = asked.filtering.conditions, .since = since, .until = until};
    int status = report_open_logs(&logs, job, html, &remarks, &investigation.remarks, err);
    if (status == 0 && writes_samples)
        status = report_write_samples(&logs, &sampled, job, err);
    else if (status == 0 && (status = investigate(&investigation, &logs, job->out, err)) == 0)
        status = report(&investigation, job, err);
    log_set_free(&logs);
    investigation_free(&investigation);
    asked.job = NULL;
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsfindings",
        .operands = "[FILE|DIRECTORY]...",
        .summary = "Say what happened on a node, from any mix of its samples and logs.",
        .example = "tsfindings --html night.html /var/log/sysstat/sa24 /var/log/kern.log",
        .options = options,
        .prepare = prepare,
        .run = run,
        .shares_out_nodes = true,
        .needs_whole_input = true,
        .writes_text = true,
    };
    asked = usual_forensics_options();
    return cli_main(&tool, argc, argv);
}
