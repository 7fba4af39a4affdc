#include "signal/counters.h"

#include <math.h>
#include <strings.h>

#include "signal/pattern.h"
#include "stream/column_choice.h"

/* A counter that mostly stands still is known after so many rises. */
enum { RISES_OF_COUNTER = 30 };

static const double least_high_value = 1e4;

/* Moves `end` to before the first of the suffixes that the name has there, if it has one. */
static bool strip_suffix(const char *name, const char **end, const char *const *suffixes,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(suffixes[i]);
        if ((size_t)(*end - name) > length &&
            strncasecmp(*end - length, suffixes[i], length) == 0) {
            *end -= length;
            return true;
        }
    }
    return false;
}

static bool strip_size_unit(const char *name, const char **end)
{
    static const char *const units[] = {"_bytes", "_kb", "_mb", "_gb", "_kib", "_mib", "_gib"};
    return strip_suffix(name, end, units, COUNT_OF(units));
}

/* A guest's memory may only ever grow. With no unit, as out_of_capacity, it may count errors. */
static bool is_named_like_level(const char *name)
{
    static const char *const levels[] = {"_capacity", "_limit", "_free", "_available"};
    const char *end = metric_end(name);
    return strip_size_unit(name, &end) && strip_suffix(name, &end, levels, COUNT_OF(levels));
}

/* Prometheus's counters end in _total, and so do sizes such as mem_total. */
static bool is_named_like_counter(const char *name)
{
    static const char *const sizes[] = {"mem",   "swap", "ram",   "heap",    "disk",
                                        "space", "size", "inode", "cpu",     "core",
                                        "gpu",   "node", "slot",  "capacity"};
    const char *end = metric_end(name);
    if (!strip_suffix(name, &end, &(const char *){"_total"}, 1))
        return false;
    /* The unit of a size may stand between, as in memory_bytes_total. */
    strip_size_unit(name, &end);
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
    if (found->nature != NATURE_UNKNOWN)
        return found->nature;
    if (is_named_like_level(column->name))
        return NATURE_GAUGE;
    return is_named_like_counter(column->name) ? NATURE_LIKELY_COUNTER : NATURE_UNKNOWN;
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
