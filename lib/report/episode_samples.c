#include "report/episode_samples.h"

#include "base/correlation.h"
#include "base/quantile.h"
#include "base/sort.h"
#include "frame/binding.h"
#include "frame/keys.h"
#include "text/timestamp.h"

enum { MIN_MARGIN_WINDOWS = 15, MIN_HEALTHY_SAMPLES = 5, MIN_CORRELATION_SAMPLES = 10 };

#define GROUP_CORRELATION 0.98
#define HEALTHY_TAIL 0.05

/* Collects the samples of one episode. */
struct sample_collector {
    struct episode *episode;
    const struct column *columns[MAX_TOP_METRICS]; /* NULL where the windows lack the metric */
    double last_start, last_end;                   /* of the window before */
};

struct window_reader {
    struct sink sink;
    struct report *report;
    struct sample_collector *collectors;
    size_t count;
    struct key_slots keys;
};

static const struct column *find_metric(const struct schema *schema, const char *name)
{
    struct names wanted = {0};
    struct binding binding = {0};
    names_add(&wanted, name);
    const struct column *column =
        binding_require(&binding, &wanted, schema, "", &(struct error){0}) < 0 ? NULL
                                                                               : binding.columns[0];
    binding_free(&binding);
    names_free(&wanted);
    return column;
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct window_reader *reader = (struct window_reader *)sink;
    if (schema_expect(schema, KIND_WINDOWS, err) < 0)
        return -1;
    reader->keys = key_slots_of(schema);
    for (struct sample_collector *e = reader->collectors; e < reader->collectors + reader->count;
         e++) {
        for (size_t i = 0; i < e->episode->top_count; i++) {
            struct top_metric *top = &e->episode->top_metrics[i];
            e->columns[i] = find_metric(schema, reader->report->log.terms.items[top->peak.metric]);
            top->differenced |= e->columns[i] && e->columns[i]->role == ROLE_DIFFERENCE;
        }
    }
    return 0;
}

static void add_sample(struct sample_collector *collector, double time, const union cell *cells)
{
    struct episode *episode = collector->episode;
    size_t width = 1 + episode->top_count;
    RESERVE(episode->samples, episode->sample_capacity, (episode->sample_count + 1) * width);
    double *sample = episode->samples + episode->sample_count++ * width;
    sample[0] = time;
    for (size_t i = 0; i < episode->top_count; i++) {
        const struct column *column = collector->columns[i];
        double value = column ? cell_number(cells[column->slot], column->type) : NAN;
        sample[1 + i] = fabs(value) < 1e150 ? value : NAN; /* so that its square is finite */
    }
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    (void)err;
    struct window_reader *reader = (struct window_reader *)sink;
    size_t node =
        names_find(&reader->report->log.nodes, text_or(row_text(row, reader->keys.node), ""));
    struct span span = row_span(row, &reader->keys);
    double start = span.start, end = span.end;
    double period = (end - start) / (double)row->schema->depth;
    if (!(period > 0 && isfinite(period)))
        return 0;
    double stated =
        recipe_number(&row->schema->recipe, RECIPE_PERIOD, 0); /* free of rounding error */
    reader->report->extent.period = fabs(stated - period) < period / 100 ? stated : period;
    for (struct sample_collector *e = reader->collectors; e < reader->collectors + reader->count;
         e++) {
        if (e->episode->node != node || end < e->episode->from || start > e->episode->to)
            continue;
        double unseen = start >= e->last_start ? e->last_end - period / 2 : -INFINITY;
        for (size_t i = 0; i < row->schema->depth; i++) {
            double time = start + (double)i * period;
            if (time > unseen && time >= e->episode->from && time <= e->episode->to)
                add_sample(e, time, row->cells + i * row->schema->width);
        }
        e->last_start = start;
        e->last_end = end;
    }
    return 0;
}

static double correlation(const struct episode *episode, size_t a, size_t b)
{
    struct correlation sums = {0};
    for (size_t at = 0; at < episode->sample_count; at++)
        correlation_add(&sums, sample_of(episode, at)[1 + a], sample_of(episode, at)[1 + b]);
    return sums.count < MIN_CORRELATION_SAMPLES ? 0 : correlation_of(&sums);
}

static void find_group(struct episode *episode, size_t number)
{
    struct top_metric *top = &episode->top_metrics[number];
    for (size_t i = 0; i < number && top->group == number; i++)
        if (episode->top_metrics[i].group == i &&
            fabs(correlation(episode, i, number)) > GROUP_CORRELATION)
            top->group = i;
}

/* Returns, for each sample of `own`, the episode that it lies in, or NULL. */
static const struct episode **episodes_of_samples(const struct report *report,
                                                  const struct episode *own)
{
    const struct episode **holders = NEW(const struct episode *, own->sample_count);
    for (size_t i = 0, at = 0; i < report->count; i++) {
        const struct episode *episode = &report->episodes[i];
        for (; episode->node == own->node && at < own->sample_count &&
               sample_of(own, at)[0] < episode->end;
             at++)
            holders[at] = sample_of(own, at)[0] >= episode->start ? episode : NULL;
    }
    return holders;
}

/* Returns a quantile of the samples that lie in `holder`, or in no episode if that is NULL. Returns
 * NaN if they are fewer than `least`. */
static double quantile_of(const struct episode *episode, size_t rank,
                          const struct episode *const *holders, const struct episode *holder,
                          double share, size_t least)
{
    double *values = NEW(double, episode->sample_count);
    size_t count = 0;
    for (size_t at = 0; at < episode->sample_count; at++)
        if (holders[at] == holder && !isnan(sample_of(episode, at)[1 + rank]))
            values[count++] = sample_of(episode, at)[1 + rank];
    double value = count < least ? NAN : quantile_nearest(values, count, share);
    free(values);
    return value;
}

static void summarise_samples(const struct report *report, struct episode *episode)
{
    if (episode->sample_count == 0)
        return;
    size_t width = 1 + episode->top_count;
    qsort(episode->samples, episode->sample_count, width * sizeof(double), compare_doubles);
    const struct episode **holders = episodes_of_samples(report, episode);
    for (size_t i = 0; i < episode->top_count; i++) {
        struct top_metric *top = &episode->top_metrics[i];
        top->scale =
            top->differenced && is_date(report->extent.start) ? 1 / report->extent.period : 1;
        for (size_t at = 0; at < episode->sample_count; at++)
            episode->samples[at * width + 1 + i] *= top->scale;
        find_group(episode, i);
        top->typical = quantile_of(episode, i, holders, episode, 0.5, 1);
        top->healthy_low =
            quantile_of(episode, i, holders, NULL, HEALTHY_TAIL, MIN_HEALTHY_SAMPLES);
        top->healthy_high =
            quantile_of(episode, i, holders, NULL, 1 - HEALTHY_TAIL, MIN_HEALTHY_SAMPLES);
    }
    free(holders);
}

static void add_collector(struct window_reader *reader, struct episode *episode)
{
    if (!episode || !episode->detailed)
        return;
    const struct predicted_window *window = &reader->report->log.windows[episode->first];
    double margin = fmax(2 * (episode->end - episode->start),
                         MIN_MARGIN_WINDOWS * (window->end - window->start));
    episode->from = episode->start - margin;
    episode->to = episode->end + margin;
    RESIZE(reader->collectors, reader->count + 1);
    reader->collectors[reader->count++] =
        (struct sample_collector){.episode = episode, .last_start = INFINITY};
}

int episode_samples_read(struct report *report, const char *windows_path, struct error *err)
{
    struct window_reader reader = {.sink = {.header = take_header, .row = take_row},
                                   .report = report};
    add_collector(&reader, report->all_clear);
    for (size_t i = 0; i < report->count; i++)
        add_collector(&reader, &report->episodes[i]);
    int status = read_file_into(windows_path, &(struct read_options){0}, &reader.sink, err);
    for (size_t i = 0; i < reader.count && status == 0; i++)
        summarise_samples(report, reader.collectors[i].episode);
    free(reader.collectors);
    return status;
}
