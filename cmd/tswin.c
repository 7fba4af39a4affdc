/* tswin cuts samples into windows. */
#include "cli/cli.h"
#include "cli/model_metrics.h"
#include "cli/sample_input.h"
#include "cli/window_options.h"
#include "series/conversion/retiming.h"
#include "stream/rename.h"

static struct text_list models, renames;
static struct window_arguments given;

static const struct cli_option options[] = {
    WINDOW_OPTIONS(given),
    LIST('m', "model", "FILE", &models, "take the settings and the metrics from a model"),
    REAL(0, "fit", "SECONDS", &given.options.shortest_fault, 0, 1e9,
         "shorten the default window, to fit faults as short as this"),
    LIST(0, "rename", "OLD=NEW", &renames,
         "first rename this metric, or with ::OLD=::NEW a source"),
    FLAG(0, "keep-going", &given.options.column_map.keeps_going,
         "give blank windows for a node that cannot have any, and go on"),
    {0},
};

static int run(struct job *job, struct error *err)
{
    /* Which columns are needed shows only after renaming. */
    if (renames.count == 0)
        job->reading.needed = window_needs(&given.options);
    struct model_metrics metrics = {0};
    int status = model_metrics_load(&metrics, &models, renames.count ? NULL : &job->reading, err);
    given.options.column_map.wanted = metrics.schema;
    if (status == 0)
        status = window_options_parse(
            &given, metrics.schema ? &metrics.schema->recipe : &(struct recipe){0}, err);
    if (status == 0) {
        struct sink *stage = windower_new(&given.options, job->sink);
        if (metrics.schema && is_of_signals(metrics.schema))
            stage = signal_adapter_new(metrics.schema, stage);
        status = job_pump_samples(job, (struct log_options){.twins = TWINS_ARE_RUNS},
                                  renamer_new(&renames, stage, err), err);
    }
    model_metrics_free(&metrics);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tswin",
        .operands = "[FILE]...",
        .summary = "Cut samples into windows, differencing counters and filling short gaps.",
        .example =
            "tsjoin meminfo vmstat procstat | tswin -w 60 -s 15 --drop 'per_core_*' | tsfeat",
        .options = options,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
