#include "cli/rule_options.h"
#include "cli/signal_options.h"
#include "cli/verdict_output.h"
#include "detect/check/check_stage.h"
#include "text/moment.h"

static struct signal_arguments given;
static struct check_options checking;
static struct rule_files rule_files;
static struct text_list event_logs;
static struct log_reading event_reading = {.dates = {NAN, NAN}};
static const char *step, *boot, *from;
static bool lists, changes_only;

static const struct cli_option options[] = {
    CHANGES_OPTION(changes_only),
    STEP_OPTION(step),
    FLAG(0, "states", &checking.writes_states, "write the state of each check, and no verdict"),
    FLAG(0, "detail", &checking.writes_detail,
         "add the other faults' evidence, and what may be resumed"),
    FLAG(0, "now", &checking.takes_shortcuts,
         "judge from seconds of samples, where a check allows it"),
    TEXT(0, "from", "TIME", &from, "judge all the samples, but write no row before this"),
    LIST(0, "events", "FILE", &event_logs, "also take events from this log or pipe; it may repeat"),
    TEXT(0, "boot", "TIME", &boot, "when the node booted, for stamps like [12.3]; or local"),
    RULE_OPTIONS(rule_files),
    FLAG(0, "list", &lists, "print the checks, as a file for --rules"),
    SIGNAL_OPTIONS(given),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    checking.threads = job->threads;
    if (lists)
        job_is_a_listing(job);
    if (changes_only && checking.writes_states)
        return fail_usage(err, "--states gives no verdict that could change; leave out --changes");
    if (checking.writes_detail && checking.writes_states)
        return fail_usage(err, "--states gives no verdict to add to; leave out --detail");
    if (parse_time_option("from", from, &checking.since, err) < 0 ||
        parse_period_option("step", step, &checking.step, err) < 0 ||
        parse_boot_option(boot, &event_reading.dates.boot, err) < 0)
        return -1;
    return signal_options_parse(&given, &checking.signals, err);
}

/* Logs are followed only beside samples that may be live too. */
static int open_events(struct log_set *logs, const struct rules *rules, struct error *err)
{
    log_set_list_events(logs, &event_logs);
    if (event_logs.count == 0)
        return 0;
    event_reading.messages = &rules->messages;
    if (!(checking.events =
              event_feed_open(&event_logs, &event_reading, log_set_has_pipe(logs), err)))
        return -1;
    checking.has_several_nodes =
        event_feed_has_nameless(checking.events) && !log_set_has_one_node(logs);
    return 0;
}

static int check(struct job *job, const struct rules *rules, struct error *err)
{
    struct log_set logs;
    bool is_open = job_open_logs(job, (struct log_options){.is_event_log = starts_as_event_log},
                                 &logs, err) == 0 &&
                   open_events(&logs, rules, err) == 0;
    struct sink *stage = is_open ? check_stage_new(rules, &checking, job->sink) : NULL;
    bool is_done =
        stage && job_read_logs(job, &logs, stage, err) == 0 && sink_finish(stage, err) == 0;
    sink_free(stage);
    event_feed_free(checking.events);
    log_set_free(&logs);
    return is_done ? 0 : -1;
}

static int run(struct job *job, struct error *err)
{
    struct buf text = {0};
    struct rules rules = {0};
    if (changes_only)
        job_keep_changes(job);
    int status = rules_load(&rules, &rule_files, lists ? &text : NULL, err);
    if (status == 0 && lists)
        buf_add_text(writer_plain_text(job->out), buf_text(&text));
    else if (status == 0)
        status = check(job, &rules, err);
    rules_free(&rules);
    buf_free(&text);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tscheck",
        .operands = "[[SOURCE=]FILE]...",
        .summary = "Name known faults in any collector's samples and the kernel's log, with no "
                   "labels and no model.",
        .example = "tsproc --all | tscheck --changes",
        .options = options,
        .prepare = prepare,
        .run = run,
        .shares_out_nodes = true,
    };
    return cli_main(&tool, argc, argv);
}
