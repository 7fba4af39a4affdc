/* tsstatus shows a node's present on one screen, and exits as a plugin of Nagios does. */
#include "base/clock.h"
#include "cli/cli.h"
#include "frame/keys.h"
#include "report/status_screen.h"
#include "text/sparkline.h"

static struct screen_style style;
static const char *within;
static double most_seconds;

static const struct cli_option options[] = {
    TEXT(0, "within", "TIME", &within, "fail unless the verdict is as recent as this"),
    TEXT(0, "remark", "TEXT", &style.remark, "a sentence on where the rows come from"),
    COUNT(0, "width", &style.columns, 0, 1e4,
          "write for a terminal that is so wide (default: this one)"),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    job->reading.wide = true;
    style.columns = style.columns ? style.columns : job->writing.table.columns;
    style.has_colour = style.columns && !*text_or(getenv("NO_COLOR"), "");
    style.is_utf8 = style.columns && locale_is_utf8();
    return parse_duration_option("within", within, &most_seconds, err);
}

static int answer(struct job *job, const struct present *present, struct error *err)
{
    const struct row *verdict = present->verdict;
    if (!verdict)
        return fail(err, "there is no verdict; give it the rows of tscheck too");
    struct key_slots keys = key_slots_of(verdict->schema);
    if (fabs(unix_seconds() - row_span(verdict, &keys).end) > most_seconds)
        return fail(err, "the latest verdict is not within %s of the present", within);
    job->status = (int)present_state(present);
    if (!job->writes_text)
        return sink_row(job->sink, verdict, err);
    add_status_screen(writer_plain_text(job->out), present, style);
    return 0;
}

static int run(struct job *job, struct error *err)
{
    struct present present;
    present_init(&present);
    int status = reader_drain(job->in, &present.sink, err) < 0 ? -1 : answer(job, &present, err);
    present_free(&present);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsstatus",
        .operands = "[FILE]...",
        .summary =
            "Show a node's latest verdict, its load and who uses it; the status says how grave.",
        .example = "tsproc --all -n 20 | tscheck --detail | tsstatus",
        .options = options,
        .prepare = prepare,
        .run = run,
        .needs_whole_input = true,
        .writes_text = true,
        .failure_status = STATE_UNKNOWN,
    };
    return cli_main(&tool, argc, argv);
}
