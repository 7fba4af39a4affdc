#include "report/phrases.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "base/note.h"
#include "signal/metrics.h"
#include "text/timestamp.h"

enum { DATE_LENGTH = sizeof "2026-03-01 " - 1 };

PRINTF_LIKE(1) static struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

static enum size_unit size_unit_of(const char *metric)
{
    struct column_meaning meaning;
    metric_look_up(NULL, metric, &meaning);
    return meaning.size_unit;
}

struct unit unit_of_size(enum size_unit size, double largest)
{
    static const struct unit units[][5] = {
        [SIZE_NONE] = {{1e12, "T"}, {1e9, "G"}, {1e6, "M"}, {1, ""}},
        [SIZE_BYTES] =
            {{0x1p40, " TiB"}, {0x1p30, " GiB"}, {0x1p20, " MiB"}, {0x1p10, " KiB"}, {1, " B"}},
        [SIZE_KIBIBYTES] = {{0x1p30, " TiB"}, {0x1p20, " GiB"}, {0x1p10, " MiB"}, {1, " KiB"}}};
    const struct unit *unit = units[size];
    while (unit->size > 1 && !(largest >= unit->size))
        unit++;
    return *unit;
}

struct unit unit_for(const char *metric, double largest)
{
    return unit_of_size(size_unit_of(metric), largest);
}

struct phrase phrase_number(double value, int decimals)
{
    if (!(fabs(value) < 1e15) || decimals > 6)
        return phrase_of("%.3g", value);
    struct phrase digits = phrase_of("%.*f", decimals, fabs(value)), phrase = {{0}};
    size_t whole = strcspn(digits.text, "."), length = 0;
    if (value < 0 && strpbrk(digits.text, "123456789"))
        phrase.text[length++] = '-';
    for (size_t i = 0; digits.text[i]; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0)
            phrase.text[length++] = ',';
        phrase.text[length++] = digits.text[i];
    }
    return phrase;
}

/* Rounds to three digits, or to as many more as distinguish the value from `other`. */
static struct phrase phrase_amount(const char *metric, double value, double other)
{
    struct unit unit = unit_for(metric, fabs(value));
    double size = fabs(value) / unit.size, gap = fabs(value - other) / unit.size;
    double finest = gap > 0 ? fmin(size / 100, fmax(gap, size / 1e5)) : size / 100;
    int decimals = finest > 0 ? (int)fmax(0, -floor(log10(finest))) : 0;
    struct phrase number = phrase_number(value / unit.size, decimals);
    for (char *end = strchr(number.text, '\0');
         strchr(number.text, '.') && !strchr(number.text, 'e') && strchr("0.", end[-1]);)
        *--end = '\0';
    return phrase_of("%s%s", number.text, value == 0 ? "" : unit.name);
}

static double time_resolution(const struct extent *extent)
{
    return extent->end - extent->start < 120 && extent->period > 0 && extent->period < 1 ? 0.1 : 1;
}

struct phrase phrase_time(const struct extent *extent, double seconds, double after)
{
    char text[TIME_TEXT_BYTES], other[TIME_TEXT_BYTES];
    double resolution = time_resolution(extent);
    if (!is_date(seconds))
        return phrase_number(seconds, resolution < 1);
    format_time(round(seconds / resolution) * resolution, text);
    char *fraction = strchr(text, '.');
    if (fraction)
        fraction[2] = '\0';
    bool same_day = is_date(after) && strncmp(text, format_time(after, other), DATE_LENGTH) == 0;
    return phrase_of("%s%s", text + (same_day ? DATE_LENGTH : 0),
                     resolution < 1 && !fraction ? ".0" : "");
}

struct phrase phrase_duration(const struct extent *extent, double seconds)
{
    static const struct unit units[] = {{86400, "d"}, {3600, "h"}, {60, "min"}, {1, "s"}};
    if (!is_date(extent->start))
        return phrase_of("%.6g", seconds);
    if (seconds < 59.5)
        return phrase_of("%.*f s", seconds < 10 && time_resolution(extent) < 1, seconds);
    const struct unit *unit = units;
    while (round(seconds / unit[1].size) * unit[1].size < unit->size)
        unit++;
    double parts = round(seconds / unit[1].size), each = unit->size / unit[1].size;
    return fmod(parts, each) == 0 ? phrase_of("%.0f %s", parts / each, unit->name)
                                  : phrase_of("%.0f %s %.0f %s", floor(parts / each), unit->name,
                                              fmod(parts, each), unit[1].name);
}

struct phrase phrase_span(const struct extent *extent, double start, double end, double after)
{
    struct phrase from = phrase_time(extent, start, after), to = phrase_time(extent, end, start);
    return is_date(start) ? phrase_of("%s to %s (%s)", from.text, to.text,
                                      phrase_duration(extent, end - start).text)
                          : phrase_of("samples %s to %s", from.text, to.text);
}

struct phrase phrase_clock(double seconds, const char *format)
{
    struct phrase phrase = {{0}};
    struct tm local;
    if (localtime_r(&(time_t){(time_t)seconds}, &local))
        strftime(phrase.text, sizeof phrase.text, format, &local);
    return phrase;
}

struct phrase phrase_zone(double seconds)
{
    return is_date(seconds) ? phrase_clock(seconds, ", %Z") : (struct phrase){{0}};
}

void add_outcome(struct buf *to, size_t count, const char *noun, const char *if_none,
                 size_t troubled, const struct names *nodes)
{
    if (count > 0)
        buf_add_format(to, "%zu %s%s", count, noun, plural(count));
    else
        buf_add_text(to, if_none);
    if (nodes->count > 1 && count > 0)
        buf_add_format(to, " on %zu of %zu nodes", troubled, nodes->count);
    else if (nodes->count > 1)
        buf_add_format(to, " on %zu nodes", nodes->count);
    else if (nodes->count == 1 && *nodes->items[0])
        buf_add_format(to, " on %s", nodes->items[0]);
}

void add_certainty(struct buf *to, const struct report *report, const struct episode *episode)
{
    if (report->count > 1 && episode == report->gravest)
        buf_add_format(to, "%sThe gravest", to->length ? ". " : "");
    if (!isnan(episode->confidence))
        buf_add_format(to, "%sConfidence %.2f", to->length ? ". " : "", episode->confidence);
    if (episode->score_ratio > 1 && isfinite(episode->score_ratio))
        buf_add_format(to, "%sScore up to %s times the threshold", to->length ? ". " : "",
                       phrase_number(episode->score_ratio, episode->score_ratio < 10).text);
}

static const char *feature_of(const struct report *report, const struct top_metric *top)
{
    const char *name =
        top->peak.feature == NOT_FOUND ? "median" : report->log.terms.items[top->peak.feature];
    return strncmp(name, "mvts_", 5) == 0 ? name + 5 : name;
}

bool feature_is_level(const struct report *report, const struct top_metric *top)
{
    static const char *const levels[] = {"median",
                                         "mean",
                                         "quantile__q_0.5",
                                         "linear_weighted_average",
                                         "quadratic_weighted_average",
                                         "mean_last_K",
                                         "last_value",
                                         "rise",
                                         "fall",
                                         "upward_drift",
                                         "downward_drift",
                                         "freeze",
                                         NULL};
    return text_index(levels, feature_of(report, top)) != NOT_FOUND;
}

static bool feature_is_extreme(const struct report *report, const struct top_metric *top)
{
    static const char *const extremes[] = {
        "min", "max", "minimum", "maximum", "lower_quartile", "upper_quartile", NULL};
    const char *feature = feature_of(report, top);
    return text_index(extremes, feature) != NOT_FOUND || strncmp(feature, "quantile__", 10) == 0;
}

static void add_feature_name(struct buf *to, const char *name)
{
    if (strncmp(name, "no_", 3) == 0) { /* MVTS's abbreviation of "number of" */
        buf_add_text(to, "count of");
        name += 2;
    }
    const char *parameters = strstr(name, "__"); /* bracketed, to keep them apart from the value */
    for (; *name; name++) {
        if (*name != '_' || name[1] != '_')
            buf_add_char(to, (char)(*name == '_' ? ' ' : *name));
        else
            buf_add_text(to, name++ == parameters ? " (" : ", ");
    }
    buf_add_text(to, parameters ? ") " : " ");
}

/* Returns plain words for the features by which the recommended recipe detects a leak, or NULL for
 * any other. These features are in the metric's own unit. */
static const char *words_for_change(const char *feature)
{
    static const char *const words[][2] = {
        {"change_over_sixth__q_0.25", "low change over a sixth of a window "},
        {"change_over_sixth__q_0.5", "typical change over a sixth of a window "},
        {"change_over_sixth__q_0.75", "high change over a sixth of a window "},
        {"change_over_half__q_0.5", "typical change over half a window "},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (same_text(feature, words[i][0]))
            return words[i][1];
    return NULL;
}

/* `metric` gives the unit, and is empty for none. */
static void add_comparison(struct buf *to, const char *metric, const char *rate, double value,
                           double low, double high)
{
    struct phrase amount = phrase_amount(metric, value,
                                         value > high  ? high
                                         : value < low ? low
                                                       : NAN);
    struct phrase from = phrase_amount(metric, low, value < low ? value : NAN);
    struct phrase until = phrase_amount(metric, high, value > high ? value : NAN);
    buf_add_format(to, "%s%s", amount.text, rate);
    if (low <= high)
        buf_add_format(to, "; healthy %s", from.text);
    if (low <= high && !same_text(from.text, until.text))
        buf_add_format(to, " to %s", until.text);
}

static const char *rate_of(const struct report *report, const struct top_metric *top)
{
    return !top->differenced ? "" : is_date(report->extent.start) ? " a second" : " a sample";
}

void add_feature_description(struct buf *to, const struct report *report,
                             const struct top_metric *top)
{
    const struct attribution *peak = &top->peak;
    if (attribution_is_state(peak)) {
        if (peak->share > 0)
            buf_add_format(to, "%.0f%% of the evidence", fmax(100 * peak->share, 1));
        return;
    }
    const struct predicted_window *window = report->log.windows;
    bool level = feature_is_level(report, top);
    bool one_sample = window->end - window->start < 1.5 * report->extent.period;
    const char *change = words_for_change(feature_of(report, top));
    if (change)
        buf_add_text(to, change);
    else if (peak->feature != NOT_FOUND && !(level && one_sample) && !report->log.is_of_detector)
        add_feature_name(to, feature_of(report, top));
    if (isnan(peak->value)) {
        buf_add_text(to, "has no value");
    } else if (level || change || feature_is_extreme(report, top)) {
        buf_add_text(to, peak->value > peak->high  ? "up to "
                         : peak->value < peak->low ? "down to "
                                                   : "at ");
        add_comparison(to, report->log.terms.items[peak->metric], rate_of(report, top),
                       peak->value * top->scale, peak->low * top->scale, peak->high * top->scale);
    } else {
        add_comparison(to, "", "", peak->value, peak->low, peak->high);
    }
}

bool prefers_samples(const struct report *report, const struct top_metric *top)
{
    bool inside = top->peak.low <= top->peak.value && top->peak.value <= top->peak.high;
    bool plain = feature_is_level(report, top) && top->peak.low <= top->peak.high && !inside;
    return !plain && (top->typical < top->healthy_low || top->typical > top->healthy_high);
}

void add_metric_description(struct buf *to, const struct report *report,
                            const struct top_metric *top)
{
    if (!prefers_samples(report, top)) {
        add_feature_description(to, report, top);
        return;
    }
    buf_add_text(to, "typically ");
    add_comparison(to, report->log.terms.items[top->peak.metric], rate_of(report, top),
                   top->typical, top->healthy_low, top->healthy_high);
}

static bool is_in_healthy_range(const struct top_metric *top)
{
    return top->peak.low <= top->peak.value && top->peak.value <= top->peak.high &&
           !(top->typical < top->healthy_low || top->typical > top->healthy_high);
}

/* Returns the metric that represents a correlated group. One with a known unit is preferred, but
 * only if its share is near the first one's, because unrelated metrics also correlate in a sudden
 * fault. */
static size_t group_representative(const struct verdict_log *log, const struct episode *episode,
                                   size_t group)
{
    for (size_t i = group; i < episode->top_count; i++) {
        const struct top_metric *top = &episode->top_metrics[i];
        if (top->group == group && !is_in_healthy_range(top) &&
            top->peak.share >= episode->top_metrics[group].peak.share * 3 / 4 &&
            size_unit_of(log->terms.items[top->peak.metric]) != SIZE_NONE)
            return i;
    }
    return group;
}

size_t shown_metrics(const struct verdict_log *log, const struct episode *episode,
                     size_t shown[SHOWN_METRICS])
{
    size_t count = 0;
    for (size_t i = 0; i < episode->top_count && count < SHOWN_METRICS; i++) {
        const struct top_metric *top = &episode->top_metrics[i];
        double margin = (top->peak.high - top->peak.low) / 2;
        bool far_out =
            top->peak.value < top->peak.low - margin || top->peak.value > top->peak.high + margin;
        bool minor = top->peak.share < episode->top_metrics[0].peak.share / 8 && !far_out;
        bool in_range = episode->verdict != HEALTHY_VERDICT && is_in_healthy_range(top);
        if (i == 0 || (top->group == i && !minor && !in_range))
            shown[count++] = group_representative(log, episode, i);
    }
    return count;
}
