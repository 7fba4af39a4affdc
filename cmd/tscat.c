/* tscat: converts, filters and describes streams. */
#include "cli/cli.h"
#include "collector/reader.h"
#include "stream/filter.h"
#include "stream/plain_values.h"
#include "stream/rename.h"
#include "summary/stream_summary.h"
#include "text/moment.h"

static struct filter_options filtering;
static struct text_list printed, renames;
static bool info, salvage, wide;
static struct span span = {-INFINITY, INFINITY};

static const struct cli_option options[] = {
    LIST(0, "where", "NAME=VALUE", &filtering.conditions,
         "keep the rows that match; also != < <= > >="),
    TEXT(0, "since", "TIME", &filtering.since, "keep the rows from this time on"),
    TEXT(0, "until", "TIME", &filtering.until, "keep the rows before this time"),
    LIST(0, "keep", "GLOB", &filtering.columns.keep, "keep only these columns, and the keys"),
    LIST(0, "drop", "GLOB", &filtering.columns.drop, "leave out these columns"),
    LIST(0, "rename", "OLD=NEW", &renames,
         "first rename this column, or with ::OLD=::NEW a source"),
    LIST(0, "print", "COLUMN", &printed, "write only the values of this column, as plain text"),
    FLAG(0, "wide", &wide, "give each metric of a long table a column"),
    FLAG(0, "info", &info, "describe the input in place of writing it"),
    FLAG(0, "salvage", &salvage, "keep the whole rows of a cut stream"),
    {0},
};

/* The span is of the file's own times only if no option changes the rows before it applies. */
static int let_reader_skip(struct read_options *reading, struct error *err)
{
    if (parse_span_options("", filtering.since, filtering.until, &span.start, &span.end, err) < 0)
        return -1;
    if ((filtering.since || filtering.until) && !wide && !renames.count && !reading->settings.count)
        reading->needed_span = &span;
    return 0;
}

static int prepare(struct job *job, struct error *err)
{
    job->reading.salvage = salvage;
    job->reading.wide = wide;
    for (size_t i = 0; i < filtering.conditions.count; i++) {
        const char *condition = filtering.conditions.items[i];
        char *name = mem_text(condition, strcspn(condition, " =!<>"));
        job->reading.csv.keep_device_lines |= column_names_device(name);
        free(name);
    }
    if (info)
        job_is_a_listing(job);
    if (printed.count > 0)
        job->writing.format = FORMAT_FRAMES;
    return let_reader_skip(&job->reading, err);
}

static int run(struct job *job, struct error *err)
{
    bool on_screen = job->writing.table.abridged && job->writing.table.columns;
    struct sink *values = printed.count > 0 ? plain_values_new(&printed, job->out) : NULL;
    struct sink *out = values ? values : job->sink;
    struct sink *summary = info ? summary_new(on_screen, out) : NULL;
    struct sink *filter = filter_new(&filtering, info ? summary : out, err);
    int status = job_pump(job, renamer_new(&renames, filter, err), err);
    if (status == 0 && summary)
        status = sink_finish(summary, err);
    sink_free(summary);
    sink_free(values);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tscat",
        .operands = "[FILE]...",
        .summary = "Convert and concatenate streams, pick rows and columns, or describe them.",
        .example =
            "tscat --where node=n07 --since '2026-03-01 22:00' --keep 'Mem*' --to csv meminfo",
        .options = options,
        .prepare = prepare,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
