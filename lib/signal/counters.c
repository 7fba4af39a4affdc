#include "signal/counters.h"

#include <math.h>
#include <strings.h>

#include "signal/pattern.h"
#include "stream/column_choice.h"

/* A counter that mostly stands still is known after so many rises. */
enum { RISES_OF_COUNTER = 30 };

static const double least_high_value = 1e4;

/* Prometheus's counters end in _total, and so do sizes such as mem_total. */
static bool is_named_like_counter(const char *name)
{
    static const char *const sizes[] = {"mem",   "swap", "ram",   "heap",    "disk",
                                        "space", "size", "inode", "cpu",     "core",
                                        "gpu",   "node", "slot",  "capacity"};
    const char *end = name + strcspn(name, "{"), *source = metric_source(name);
    end = (source < end ? source : end) - strlen("_total");
    if (end <= name || strncasecmp(end, "_total", strlen("_total")) != 0)
        return false;
    /* The unit of a size may stand between, as in memory_bytes_total. */
    if (end - name > 6 && strncasecmp(end - 6, "_bytes", 6) == 0)
        end -= 6;
    while (end > name && end[-1] != '_' && end[-1] != '.' && end[-1] != ':')
        end--;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (strncasecmp(end, sizes[i], strlen(sizes[i])) == 0)
            return false;
    return true;
}

enum column_nature column_nature_of(const struct column *column, const struct column_meaning *found,
                                    const struct text_list *named)
{
    if (column->role == ROLE_DIFFERENCE)
        return NATURE_GAUGE;
    if (named && any_pattern_matches(named, column->name))
        return NATURE_COUNTER;
    return found->nature == NATURE_UNKNOWN && is_named_like_counter(column->name)
               ? NATURE_LIKELY_COUNTER
               : found->nature;
}

void trend_add(struct trend *trend, enum column_nature nature, double value, bool is_rounded)
{
    if (isnan(value))
        return;
    if (trend->values++ == 0)
        trend->first = value;
    else
        trend->rises += value > trend->latest || (is_rounded && value == trend->latest);
    /* A counter that is reset falls to nearly nothing. */
    bool is_reset = trend->is_counter && trend->rises > 0 && value <= trend->latest / 2;
    trend->falls |= (value < trend->latest && !is_reset) || value < 0;
    trend->has_fractions |= value != floor(value);
    trend->latest = value;
    trend->is_counter =
        nature_is_known(nature)
            ? nature == NATURE_COUNTER
            : !trend->falls && (trend->is_counter || nature == NATURE_LIKELY_COUNTER ||
                                (trend->values >= VALUES_OF_COUNTER && trend_climbs(trend)) ||
                                trend->rises >= RISES_OF_COUNTER);
}

bool trend_climbs(const struct trend *trend)
{
    return !trend->falls && trend->rises > 0 && trend->rises * 2 >= trend->values - 1;
}

bool trend_stays_high(const struct trend *trend)
{
    return !trend->falls && trend->first >= least_high_value;
}
