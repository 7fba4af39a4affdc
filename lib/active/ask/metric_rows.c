#include "active/ask/metric_rows.h"

#include "base/sort.h"
#include "forensics/analysis/contrast.h"
#include "frame/binding.h"
#include "text/escape.h"
#include "text/sparkline.h"
#include "text/units.h"

enum part { BEFORE, STRETCH, AFTER, HEALTHY, PARTS };
enum { NAME_WIDTH = 22, SIDE_COLUMNS = 10, LINE_WIDTH = 79 };

/* A scale spans at least this many noticeable changes, so that noise is not drawn full height. */
static const double least_range = 4;

static const size_t part_columns[PARTS] = {SIDE_COLUMNS, STRETCH_COLUMNS, SIDE_COLUMNS,
                                           SIDE_COLUMNS};
static const char *const part_borders[PARTS] = {"|", "|", "  ", ""};

struct shown_metric {
    double priority; /* first, for compare_doubles */
    size_t metric;
    enum family family; /* FAMILY_UNSTATED if it is no signal */
    const struct traced_series *series;
    double points[PARTS][STRETCH_COLUMNS], levels[PARTS];
    double least, deviation; /* the latter in noticeable changes */
    bool has_trend;
};

static struct place slice_of(struct place place, size_t number, size_t count)
{
    double step = span_length(place.span) / (double)count,
           start = place.span.start + (double)number * step;
    return (struct place){place.node, {start, start + step}};
}

/* Returns how far the metric moves over the place, if every quarter goes the same way; else 0. */
static double steady_change(const struct context *context, struct place place, size_t metric)
{
    double quarters[4];
    int rises = 0;
    for (size_t i = 0; i < COUNT_OF(quarters); i++) {
        quarters[i] = context_level(context, slice_of(place, i, COUNT_OF(quarters)), metric);
        rises += i > 0 ? (quarters[i] > quarters[i - 1]) - (quarters[i] < quarters[i - 1]) : 0;
    }
    return abs(rises) == 3 ? fabs(quarters[3] - quarters[0]) : 0;
}

/* Returns false if the stretch does not have the metric. */
static bool fill_row(struct shown_metric *row, const struct context *context,
                     const struct place places[PARTS], size_t metric)
{
    const struct investigation *investigation = &context->survey.investigation;
    const struct quantity *signal = investigation->metrics.items[metric].signal;
    *row = (struct shown_metric){.metric = metric,
                                 .family = signal ? signal->family : FAMILY_UNSTATED};
    for (enum part part = 0; part < PARTS; part++)
        row->levels[part] = context_level(context, places[part], metric);
    if (isnan(row->levels[STRETCH]))
        return false;
    /* The load says how to read the run queue, so it has a row beside that. */
    if (signal && same_text(signal->name, "cpu.busy"))
        row->family = FAMILY_NONE;
    row->series = trace_of(investigation, places[STRETCH].node)->series[metric];
    row->least = fmax(least_change(row->series, row->levels[STRETCH]), 1e-30);
    row->deviation = steady_change(context, places[STRETCH], metric) / row->least;
    row->has_trend = row->deviation >= (survey_metric_fills(&context->survey, metric) ? 0.05 : 1);
    for (enum part part = 0; part < PARTS; part++)
        row->deviation =
            fmax(row->deviation, fabs(row->levels[part] - row->levels[STRETCH]) / row->least);
    return true;
}

static bool is_always_shown(const struct shown_metric *row)
{
    return row->family == FAMILY_NONE || row->family == FAMILY_CPU || row->family == FAMILY_MEMORY;
}

/* A family is shown by its first signal, unless only a later one differs. The run queue and the
 * memory of processes are looked for, so they yield only to a trend. */
static bool tells_more(const struct shown_metric *later, const struct shown_metric *first)
{
    return first->deviation < 1 && later->deviation >= 1 &&
           (!is_always_shown(first) || (later->has_trend && !first->has_trend));
}

static size_t gather_rows(struct shown_metric *rows, const struct context *context,
                          const struct place places[PARTS])
{
    const struct survey *survey = &context->survey;
    size_t count = 0;
    for (size_t i = 0; i < survey->shown_count; i++) {
        if (!fill_row(&rows[count], context, places, survey->shown[i]))
            continue;
        size_t at = rows[count].family ? 0 : count;
        while (at < count && rows[at].family != rows[count].family)
            at++;
        if (at == count)
            count++;
        else if (tells_more(&rows[count], &rows[at]))
            rows[at] = rows[count];
    }
    for (size_t i = 0; i < count; i++)
        rows[i].priority =
            is_always_shown(&rows[i]) ? -1e30 / (double)(i + 1) : -fmin(rows[i].deviation, 1e20);
    qsort(rows, count, sizeof *rows, compare_doubles);
    return count;
}

/* Pads the line that starts at `line` to a column, with at least one space. */
static void pad_to(struct buf *to, size_t line, size_t column)
{
    size_t width = display_width(buf_text(to) + line);
    do
        buf_add_char(to, ' ');
    while (++width < column);
}

static size_t column_of(enum part part)
{
    size_t column = NAME_WIDTH;
    for (enum part before = 0; before < part; before++)
        column += part_columns[before] + strlen(part_borders[before]);
    return column;
}

static void add_name(struct buf *to, const char *name)
{
    size_t line = to->length;
    char *bare = strlen(name) >= NAME_WIDTH ? name_without_source(name) : NULL;
    add_printable_text(to, text_or(bare, name));
    free(bare);
    if (display_width(buf_text(to) + line) >= NAME_WIDTH) {
        buf_add_char(to, '\n');
        line = to->length;
    }
    pad_to(to, line, NAME_WIDTH);
}

/* The other parts count by their levels alone, so that a job's start does not flatten the rest. */
static void find_scale(const struct shown_metric *row, double *low, double *high)
{
    *low = *high = row->levels[STRETCH];
    for (size_t i = 0; i < PARTS + STRETCH_COLUMNS; i++) {
        double value = i < PARTS ? row->levels[i] : row->points[STRETCH][i - PARTS];
        *low = fmin(*low, value);
        *high = fmax(*high, value);
    }
    *high = fmax(*high, *low + least_range * row->least);
    if (same_text(row->series->unit.name, "share") && *high > 1) {
        *low = 0;
        *high = 1;
    }
    if (*low > 0 && 3 * *low < *high)
        *low = 0;
}

static void add_range(struct buf *to, double from, double until, const struct metric_unit *unit)
{
    size_t first = to->length;
    add_metric_amount(to, from, unit);
    struct buf last = {0};
    add_metric_amount(&last, until, unit);
    const char *name = strchr(buf_text(&last), ' '), *own = strchr(buf_text(to) + first, ' ');
    if (name && same_text(name, own))
        to->length -= strlen(own);
    buf_add_format(to, " to %s", buf_text(&last));
    buf_free(&last);
}

static void add_amounts(struct buf *to, const struct shown_metric *row, double low, double high)
{
    const struct metric_unit *unit = &row->series->unit;
    const double *own = row->points[STRETCH];
    size_t line = to->length;
    buf_add_text(to, " (");
    add_range(to, low, high, unit);
    buf_add_char(to, ')');
    for (enum part part = 0; part < PARTS; part++) {
        if (isnan(row->levels[part]))
            continue;
        pad_to(to, line, column_of(part));
        if (part == STRETCH && row->has_trend && !isnan(own[0] + own[STRETCH_COLUMNS - 1]))
            add_range(to, own[0], own[STRETCH_COLUMNS - 1], unit);
        else
            add_metric_amount(to, row->levels[part], unit);
    }
    buf_add_char(to, '\n');
}

static void add_row(struct buf *to, struct shown_metric *row, const struct context *context,
                    const struct place places[PARTS], bool utf8)
{
    for (enum part part = 0; part < PARTS; part++)
        for (size_t i = 0; i < part_columns[part]; i++)
            row->points[part][i] =
                context_level(context, slice_of(places[part], i, part_columns[part]), row->metric);
    double low, high;
    find_scale(row, &low, &high);
    add_name(to, metric_label(&context->survey.investigation.metrics, row->metric));
    for (enum part part = 0; part < PARTS; part++) {
        add_sparkline(to, row->points[part], part_columns[part], low, high, utf8);
        buf_add_text(to, part_borders[part]);
    }
    buf_add_char(to, '\n');
    add_amounts(to, row, low, high);
}

static void add_titles(struct buf *to, const struct place places[PARTS])
{
    static const char *const titles[PARTS] = {"before", "this", "after", "healthy"};
    size_t parts = places[HEALTHY].node == NOT_FOUND ? HEALTHY : PARTS;
    for (int is_length = 0; is_length < 2; is_length++) {
        size_t line = to->length;
        buf_add_text(to, is_length ? " (scale)" : "");
        for (enum part part = 0; part < parts; part++) {
            pad_to(to, line, column_of(part));
            if (is_length)
                add_rounded_duration(to, span_length(places[part].span));
            else
                buf_add_text(to, titles[part]);
        }
        buf_add_char(to, '\n');
    }
}

/* Names the families that have no row, as far as one line goes. */
static void add_unchanged(struct buf *to, const struct shown_metric *rows, size_t count,
                          const struct metric_table *metrics)
{
    size_t line = to->length;
    for (size_t i = 0; i < count; i++) {
        const char *label = metric_label(metrics, rows[i].metric);
        if (rows[i].family && rows[i].deviation < 1 &&
            to->length - line + strlen(label) + 3 < LINE_WIDTH)
            buf_add_format(to, "%s%s", to->length > line ? ", " : "No change: ", label);
    }
    buf_add_text(to, to->length > line ? ".\n" : "");
}

void add_metric_rows(struct buf *to, const struct context *context, const struct question *question,
                     struct place healthy, size_t most, bool utf8)
{
    struct place own = question->place;
    double side =
        fmax(2 * question->window, span_length(own.span) * SIDE_COLUMNS / STRETCH_COLUMNS);
    const struct place places[PARTS] = {{own.node, {own.span.start - side, own.span.start}},
                                        own,
                                        {own.node, {own.span.end, own.span.end + side}},
                                        healthy};
    struct shown_metric *rows = NEW(struct shown_metric, context->survey.shown_count + 1);
    size_t count = gather_rows(rows, context, places), shown = 0;
    add_titles(to, places);
    for (; shown < min_size(count, most) &&
           (!rows[shown].family || is_always_shown(&rows[shown]) || rows[shown].deviation >= 1);
         shown++)
        add_row(to, &rows[shown], context, places, utf8);
    add_unchanged(to, rows + shown, count - shown, &context->survey.investigation.metrics);
    free(rows);
}
