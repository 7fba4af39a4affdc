#include "cli/signal_options.h"

#include "series/join/join_files.h"
#include "stream/source_name.h"
#include "text/timestamp.h"
#include "text/units.h"

int parse_period_option(const char *option, const char *text, double *seconds, struct error *err)
{
    *seconds = 0;
    if (!text || (parse_seconds(text, seconds) && *seconds >= 1e-3 && *seconds <= 86400))
        return 0;
    return fail_usage(err, "--%s takes 0.001 to 86400 seconds, not '%s'", option, text);
}

int signal_options_parse(const struct signal_arguments *given, struct signal_options *options,
                         struct error *err)
{
    struct amount memory = {0};
    /* A bare 256 would be bytes, which nobody means. */
    if (given->memory && (scan_amount(given->memory, &memory) != strlen(given->memory) ||
                          memory.dimension == IN_SECONDS || !(memory.value >= 0x1p20)))
        return fail_usage(err, "--memory takes a size such as 512M or 256G, not '%s'",
                          given->memory);
    options->size = (struct machine_size){(double)given->cores, memory.value};
    return parse_period_option("period", given->period, &options->period, err);
}

static bool needs_no_join(const struct text_list *operands)
{
    if (operands->count != 1)
        return operands->count == 0;
    const char *file;
    char *source = split_source_name(operands->items[0], &file);
    bool is_named = source != NULL;
    free(source);
    return !is_named;
}

int job_pump_joined(struct job *job, struct sink *stage, struct error *err)
{
    job->reading.wide = job->reading.in_order = true;
    job->reading.normalise = true;
    if (needs_no_join(&job->operands))
        return job_pump(job, stage, err);
    int status = join_files(&job->operands, &job->reading, stage, job->out, err) < 0
                     ? -1
                     : sink_finish(stage, err);
    sink_free(stage);
    return status;
}
