/* tsdrains replays the checks on a site's past, beside the drains that the site made. */
#include "base/note.h"
#include "cli/cli.h"
#include "cli/rule_options.h"
#include "cli/signal_options.h"
#include "detect/events/log_source.h"
#include "forensics/drains/replay.h"
#include "forensics/drains/state_spells.h"
#include "forensics/investigate.h"
#include "text/moment.h"

static struct forensics_options asked;
static struct signal_arguments given;
static const char *spells_path, *lone_path, *boot;

static const struct cli_option options[] = {
    TEXT(0, "states", "FILE", &spells_path, "also write the nodes' states, labelled by the drains"),
    TEXT(0, "lone-states", "FILE", &lone_path,
         "also write each state of a check by itself, with its counts"),
    TEXT(0, "boot", "TIME", &boot, "when the node booted, for stamps like [12.3]; or local"),
    RULE_OPTIONS(asked.rules),
    SIGNAL_OPTIONS(given),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    asked.threads = job->threads;
    job->writing.table.fitted = true;
    return parse_boot_option(boot, &asked.boot, err) < 0
               ? -1
               : signal_options_parse(&given, &asked.signals, err);
}

static int write_file(const char *path,
                      int (*write)(const struct investigation *, const struct site_drains *,
                                   struct sink *, struct error *),
                      const struct investigation *investigation, const struct site_drains *drains,
                      struct error *err)
{
    struct write_options writing = {.path = path};
    struct writer *out = writer_open(&writing, err);
    bool is_done = out && write(investigation, drains, writer_sink(out), err) == 0 &&
                   sink_finish(writer_sink(out), err) == 0;
    writer_free(out);
    return is_done ? 0 : -1;
}

static int report(const struct investigation *investigation, const struct site_drains *drains,
                  struct job *job, struct error *err)
{
    if ((spells_path &&
         write_file(spells_path, write_state_spells, investigation, drains, err) < 0) ||
        (lone_path && write_file(lone_path, write_lone_states, investigation, drains, err) < 0))
        return -1;
    struct replay replay = replay_drains(investigation, drains);
    int status = job->writes_text ? 0 : replay_write_rows(&replay, investigation, job->sink, err);
    if (job->writes_text)
        add_replay_text(writer_plain_text(job->out), &replay, investigation, drains);
    free(replay.items);
    return status;
}

static int run(struct job *job, struct error *err)
{
    struct investigation investigation = {.options = &asked};
    struct site_drains drains = {0};
    struct log_set logs;
    struct log_options sorting = {.reading = &job->reading,
                                  .is_event_log = starts_as_event_log,
                                  .takes_drains = true,
                                  .sorts_all = true};
    note_drop_repeats();
    bool is_done = log_set_open(&logs, &job->operands, sorting, err) == 0 &&
                   gather_detections(&investigation, &logs, job->out, err) == 0 &&
                   site_drains_read(&drains, &investigation, &logs, err) == 0 &&
                   report(&investigation, &drains, job, err) == 0;
    for (size_t i = 0; is_done && i < logs.remarks.count; i++)
        note("%s", logs.remarks.items[i]);
    for (size_t i = 0; is_done && i < investigation.remarks.count; i++)
        note("%s", investigation.remarks.items[i]);
    free(drains.items);
    log_set_free(&logs);
    investigation_free(&investigation);
    return is_done ? 0 : -1;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsdrains",
        .operands = "[FILE|DIRECTORY]...",
        .summary = "Replay the checks, and say which of a site's drains they foresaw, missed or "
                   "would have added.",
        .example = "tsdrains store/ syslog events.txt",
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
