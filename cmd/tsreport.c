#include "cli/cli.h"
#include "report/episode_document.h"
#include "report/episode_samples.h"

static const char *windows, *html, *healthy;
static struct text_list remarks;
static size_t least, detailed = 10;

static const struct cli_option options[] = {
    TEXT(0, "html", "FILE", &html, "also write a page with a timeline and plots"),
    TEXT(0, "windows", "FILE", &windows, "the windows that were judged, whose samples to plot"),
    COUNT(0, "least", &least, 1, 1e6,
          "fewest windows in an episode, or between two (default 2; 1 for tscheck)"),
    COUNT('n', "count", &detailed, 1, 1000, "episodes to show in full (default 10)"),
    LIST(0, "remark", "TEXT", &remarks, "a line to put under the heading"),
    TEXT(0, "healthy", "NAME", &healthy, "the normal class, if the input does not tell"),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    (void)err;
    job->writing.table.fitted = true;
    return 0;
}

static int run(struct job *job, struct error *err)
{
    struct report report = {0};
    struct document document = {0};
    for (size_t i = 0; i < remarks.count; i++)
        names_add(&document.remarks, remarks.items[i]);
    struct buf *text = job->writes_text ? writer_plain_text(job->out) : NULL;
    int status = verdict_log_read(&report.log, job->in, healthy, err);
    if (status == 0)
        report_find_episodes(&report, least, detailed);
    if (status == 0 && windows)
        status = episode_samples_read(&report, windows, err);
    if (status == 0 && (html || text))
        document_episodes(&document, &report, html);
    if (status == 0 && html)
        status = document_write_page(&document, html, err);
    if (status == 0 && text)
        document_add_text(text, &document);
    else if (status == 0)
        status = episodes_write_rows(&report, job->sink, err);
    document_free(&document);
    report_free(&report);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsreport",
        .operands = "[FILE]...",
        .summary = "Sum predictions up as episodes, with the metrics that led to each.",
        .example = "rfpredict -m node.model --explain 12 f.zst | tsreport --windows w.zst --html "
                   "night.html",
        .options = options,
        .prepare = prepare,
        .run = run,
        .needs_whole_input = true,
        .writes_text = true,
    };
    return cli_main(&tool, argc, argv);
}
