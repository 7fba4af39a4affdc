#include "cli/window_options.h"

#include "base/limits.h"
#include "text/number.h"
#include "text/timestamp.h"

static int parse_extent(const char *option, const char *text, double fallback, uint64_t least,
                        struct extent *extent, struct error *err)
{
    uint64_t count;
    *extent = (struct extent){fallback, false};
    if (!text)
        return 0;
    if (parse_count(text, &count) && count >= least && count <= MAX_WINDOW)
        extent->amount = (double)count;
    else if (parse_duration(text, &extent->amount) &&
             (least ? extent->amount > 0 : extent->amount >= 0))
        extent->in_seconds = true;
    else
        return fail_usage(err, "--%s takes %d to %d samples, or a time such as 60s, not '%s'",
                          option, (int)least, MAX_WINDOW, text);
    return 0;
}

int window_options_parse(struct window_arguments *given, const struct recipe *defaults,
                         struct error *err)
{
    struct window_options *options = &given->options;
    const char *period = given->period;
    double *seconds = &options->period;
    if (period && !(parse_seconds(period, seconds) && *seconds >= 1e-9 && *seconds <= 1e9))
        return fail_usage(err, "--period takes seconds above 0, or a time such as 15m, not '%s'",
                          period);
    options->has_own_length = given->length;
    options->has_own_step = given->step;
    if (parse_extent("window", given->length, recipe_number(defaults, RECIPE_WINDOW, 60), 1,
                     &options->length, err) < 0 ||
        parse_extent("step", given->step, recipe_number(defaults, RECIPE_STEP, 15), 1,
                     &options->step, err) < 0 ||
        parse_extent("max-gap", given->max_gap, recipe_number(defaults, RECIPE_MAX_GAP, 5), 0,
                     &options->max_gap, err) < 0)
        return -1;
    return parse_extent("trim", given->trim, 0, 0, &options->trim, err);
}
