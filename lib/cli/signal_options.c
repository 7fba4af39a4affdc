#include "cli/signal_options.h"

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
