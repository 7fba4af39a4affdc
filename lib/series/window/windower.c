#include "series/window/windower.h"

#include <stdio.h>

#include "base/limits.h"
#include "base/note.h"
#include "frame/declared_types.h"
#include "frame/evidence.h"
#include "series/node_watch.h"
#include "series/overdue.h"
#include "series/series_name.h"
#include "series/window/counter_hint.h"
#include "series/window/resample.h"
#include "text/timestamp.h"

enum {
    LOOKAHEAD_SAMPLES = 10,
    LONG_LOOKAHEAD_SAMPLES = 30,
    LEAST_IDLE_ROUNDS = 300,
    SERIES_KEYS = 5
};

struct windower {
    struct sink sink;
    struct sink *next;
    const struct window_options *options;
    struct column_map column_map;
    struct lookahead lookahead;
    struct counter_hint hint;
    bool started; /* the lookahead has ended */
    struct resample_context resampling;
    struct series_table series;
    struct node_watch watch;
    uint64_t parked_in; /* the latest round in which ended jobs were parked */
    struct schema *schema;
    struct field *fields;
    size_t samples, windows, untimed, silences, starved;
    size_t set_aside_slot; /* NOT_FOUND unless it keeps going */
    double *cells;         /* of a window with blanks */
};

/* The state of a node in the watch. */
struct node_progress {
    size_t samples; /* since its last window */
    bool is_starved;
    double set_aside_at; /* the end of its last blank window */
};

/* Some features pass over missing values, and would give an all-clear from a few samples. */
static const double *without_sparse_metrics(struct windower *windower, const double *cells)
{
    const struct window_shape *shape = &windower->resampling.shape;
    const double *result = cells, *first = cells,
                 *last = cells + (shape->length - 1) * shape->width;
    const double *middle = cells + shape->length / 2 * shape->width;
    for (size_t i = 0; i < shape->width; i++) {
        if (!isnan(middle[i]) || !(isnan(first[i]) || isnan(last[i])))
            continue;
        if (result == cells)
            result = memcpy(windower->cells, cells, shape->length * shape->width * sizeof *cells);
        for (size_t row = 0; row < shape->length; row++)
            windower->cells[row * shape->width + i] = NAN;
    }
    return result;
}

static int emit(void *context, const struct series *series, const double times[3],
                const double *cells, struct error *err)
{
    struct windower *windower = context;
    windower->fields[0] = (struct field){series->node, NAN};
    windower->fields[1] = (struct field){series->job, NAN};
    for (size_t i = 0; i < 3; i++)
        windower->fields[2 + i] = (struct field){NULL, times[i]};
    windower->windows++;
    struct series *node = series_table_find(&windower->watch.nodes, series->node, NULL);
    if (node && node->state)
        *(struct node_progress *)node->state = (struct node_progress){0};
    if (windower->set_aside_slot != NOT_FOUND) {
        windower->fields[windower->set_aside_slot] = MISSING_FIELD;
        cells = without_sparse_metrics(windower, cells);
    }
    return sink_row(windower->next,
                    &(struct row){windower->schema, windower->fields, as_cells(cells)}, err);
}

static int emit_blank(struct windower *windower, const struct series *series, const char *why,
                      struct error *err)
{
    const struct window_shape *shape = &windower->resampling.shape;
    double start = series->time - (double)shape->length * windower->resampling.period;
    for (size_t i = 0; i < windower->schema->field_count; i++)
        windower->fields[i] = (struct field){NULL, i == 2 || i == 3 ? start
                                                   : i == 4         ? series->time
                                                                    : NAN};
    windower->fields[0].text = series->node;
    windower->fields[1].text = series->job;
    windower->fields[windower->set_aside_slot].text = why;
    for (size_t i = 0; i < shape->length * shape->width; i++)
        windower->cells[i] = NAN;
    return sink_row(windower->next,
                    &(struct row){windower->schema, windower->fields, as_cells(windower->cells)},
                    err);
}

/* Tells of a node whose samples come and give no window. If it keeps going, a blank window stands
 * for each that is lacking. */
static int follow_progress(struct windower *windower, struct series *node,
                           const struct series *series, struct error *err)
{
    const struct window_shape *shape = &windower->resampling.shape;
    if (!node->link)
        return 0;
    struct node_progress *progress = node->state =
        node->state ? node->state : NEW(struct node_progress, 1);
    double period = windower->resampling.period, other = resampler_other_period(series->state);
    size_t needed = shape->length + shape->lead + 2 * shape->trim + shape->max_gap;
    if (++progress->samples <= 2 * needed + shape->step && other == 0)
        return 0;
    char why[128], name[SERIES_NAME_BYTES];
    if (other > 0)
        snprintf(why, sizeof why, "Its period is %.3g s, and the model needs %g s", other, period);
    else
        snprintf(why, sizeof why,
                 "Its jobs, or the spans between its gaps, are shorter than a window of %g s",
                 (double)shape->length * period);
    if (!progress->is_starved)
        note_tally(&windower->starved, "%s gives no window: i%s",
                   series_name(node->node, NULL, name), why + 1);
    bool is_due = !progress->is_starved ||
                  fabs(series->time - progress->set_aside_at) >= (double)shape->step * period;
    progress->is_starved = true;
    if (windower->set_aside_slot == NOT_FOUND || !is_due)
        return 0;
    progress->set_aside_at = series->time;
    return emit_blank(windower, series, why, err);
}

static double wanted_setting(const struct windower *windower, const char *name)
{
    const struct schema *wanted = windower->options->column_map.wanted;
    return wanted ? recipe_number(&wanted->recipe, name, 0) : 0;
}

static size_t lead_of(const struct windower *windower)
{
    return column_map_has_counters(&windower->column_map) ||
           wanted_setting(windower, RECIPE_LEAD) > 0;
}

static int add_columns(struct schema *schema, const struct column_map *column_map,
                       struct error *err)
{
    static const char *const series_keys[SERIES_KEYS] = {"node", "job", "segment", "start", "end"};
    int status = 0;
    for (size_t i = 0; i < SERIES_KEYS; i++)
        schema_append(schema, series_keys[i], key_type(series_keys[i]), ROLE_KEY);
    for (size_t i = 0; i < column_map->keys.count && status == 0; i++)
        status = schema_add(schema, column_map->keys.items[i], TYPE_TEXT, ROLE_KEY, err);
    if (status == 0 && column_map->options->keeps_going)
        status = schema_add(schema, KEY_SET_ASIDE, TYPE_TEXT, ROLE_KEY, err);
    for (size_t i = 0; i < column_map->metrics.count && status == 0; i++)
        status = schema_add(schema, column_map->metrics.items[i], TYPE_DOUBLE,
                            column_map->is_counter[i] ? ROLE_DIFFERENCE : ROLE_VALUE, err);
    return status;
}

static int write_header(struct windower *windower, struct error *err)
{
    const struct column_map *column_map = &windower->column_map;
    struct window_shape *shape = &windower->resampling.shape;
    shape->lead = lead_of(windower);
    shape->width = column_map->metrics.count;
    shape->key_count = column_map->keys.count;
    shape->is_counter = column_map->is_counter;
    if (shape->width * shape->length > MAX_FRAME_BYTES / sizeof(double))
        return fail(err,
                    "a window would pass the limit of 256 MiB; use fewer columns or a smaller -w");

    schema_release(windower->schema);
    struct schema *schema = windower->schema = schema_new(KIND_WINDOWS);
    schema->depth = shape->length;
    recipe_merge(&schema->recipe, &column_map->schema->recipe);
    declared_types_forget(&schema->recipe);
    recipe_set_number(&schema->recipe, RECIPE_WINDOW, (double)shape->length);
    recipe_set_number(&schema->recipe, RECIPE_STEP, (double)shape->step);
    recipe_set_number(&schema->recipe, RECIPE_PERIOD, windower->resampling.period);
    recipe_set_number(&schema->recipe, RECIPE_MAX_GAP, (double)shape->max_gap);
    recipe_set_number(&schema->recipe, RECIPE_TRIM, (double)shape->trim);
    recipe_set_number(&schema->recipe, RECIPE_LEAD, (double)shape->lead);
    RESIZE(windower->fields, SERIES_KEYS + shape->key_count + 1);
    windower->resampling.keys = windower->fields + SERIES_KEYS;
    bool keeps_going = windower->options->column_map.keeps_going;
    windower->set_aside_slot = keeps_going ? SERIES_KEYS + shape->key_count : NOT_FOUND;
    if (keeps_going)
        RESIZE(windower->cells, shape->length * shape->width);
    return add_columns(schema, column_map, err) < 0 ? -1 : sink_header(windower->next, schema, err);
}

static int evict_idle(struct windower *windower, double now, struct error *err)
{
    const struct window_shape *shape = &windower->resampling.shape;
    char name[SERIES_NAME_BYTES], when[TIME_TEXT_BYTES];
    struct series *series;
    uint64_t overdue =
        (uint64_t)windows_overdue_after((double)shape->length, 1, (double)shape->max_gap);
    while ((series = node_watch_silent(&windower->watch, max_size(overdue, LOOKAHEAD_SAMPLES), 0,
                                       now))) {
        if (windower->column_map.slots.time != NOT_FOUND)
            note_tally(&windower->silences, "%s has been silent since %s",
                       series_name(series->node, NULL, name), format_time(series->time, when));
        free(series->state);
        series_table_remove(&windower->watch.nodes, series);
    }
    while ((series = series_table_idle(&windower->series, windower->watch.round,
                                       max_size(2 * overdue, LEAST_IDLE_ROUNDS)))) {
        if (resampler_flush(series->state, &windower->resampling, err) < 0)
            return -1;
        resampler_free(series->state);
        series_table_remove(&windower->series, series);
    }
    return 0;
}

/* Compresses the series of jobs whose node has gone on without them. Such a job has most likely
 * ended, but is kept in case it has not. Uncompressed, the ended jobs of a fleet would double the
 * memory. */
static void park_ended_jobs(struct windower *windower)
{
    uint64_t round = windower->watch.round, rounds = windower->resampling.shape.max_gap + 2;
    for (struct series *series = windower->series.oldest; series && round - series->seen >= rounds;
         series = series->newer) {
        const struct series *node = series_table_find(&windower->watch.nodes, series->node, NULL);
        if (!node || node->time - series->time >= (double)rounds * windower->resampling.period)
            resampler_park(series->state);
    }
    windower->parked_in = round;
}

static int add_sample(struct windower *windower, const struct row *row, struct error *err)
{
    struct column_map *column_map = &windower->column_map;
    struct sample *sample = column_map_read(column_map, row);
    if (column_map->slots.time != NOT_FOUND && isnan(sample->time)) {
        windower->untimed++;
        return 0;
    }
    const char *node = row_text(row, column_map->slots.node);
    struct series *series = series_table_touch(
        &windower->series, node, row_text(row, column_map->slots.job), windower->watch.round, err);
    if (!series)
        return -1;
    if (!series->state)
        series->state = resampler_new(series);
    if (column_map->slots.time == NOT_FOUND)
        sample->time = isnan(series->time) ? 0 : series->time + windower->resampling.period;
    series->time = sample->time;
    windower->samples++;
    counter_hint_add(&windower->hint, column_map, node, sample);
    struct series *watched = node_watch_touch(&windower->watch, node, sample->time, err);
    if (!watched || resampler_add(series->state, &windower->resampling, sample, err) < 0 ||
        follow_progress(windower, watched, series, err) < 0)
        return -1;
    /* Series with no times cannot be late, so they are kept to the end. */
    if (column_map->slots.time == NOT_FOUND)
        return 0;
    if (windower->watch.round != windower->parked_in)
        park_ended_jobs(windower);
    return evict_idle(windower, sample->time, err);
}

static int choose_period(struct windower *windower, struct error *err)
{
    double given = windower->options->period, wanted = wanted_setting(windower, RECIPE_PERIOD);
    struct period seen = lookahead_period(&windower->lookahead);
    size_t samples = windower->lookahead.longest_count;
    double found = seen.seconds;
    double stated = given ? given : samples >= (seen.steady ? 3 : LOOKAHEAD_SAMPLES) ? found : 0;
    if (wanted && stated && fabs(stated - wanted) > (given ? 0.001 : 0.1) * wanted &&
        (given || !windower->resampling.keeps_going))
        return fail(err,
                    "the period is %g s, but the model has %g s; sample at the model's rate, or "
                    "train on this data",
                    stated, wanted);
    windower->resampling.period = wanted ? wanted : given ? given : found ? found : 1;
    windower->resampling.period_is_forced = given && (!found || fabs(found - given) > 0.1 * given);
    if (windower->resampling.period_is_forced && found)
        note("the samples come every %g s, and are taken every %g s", found, given);
    return 0;
}

static int in_samples(const char *option, struct extent extent, double period, size_t least,
                      size_t *samples, struct error *err)
{
    double count = extent.in_seconds ? round(extent.amount / period) : extent.amount;
    if (!(count >= (double)least && count <= MAX_WINDOW))
        return fail(err, "%s is %.15g samples at a period of %g s; make it from %zu to %d", option,
                    count, period, least, MAX_WINDOW);
    *samples = (size_t)count;
    return 0;
}

/* Only a window that lies within a fault gets its label, so a fault should hold several. */
static void fit_shape(struct window_shape *shape, const struct window_options *options,
                      double period)
{
    enum { FEWEST_SAMPLES = 12, STEPS_A_WINDOW = 4 };
    double length = fmax(round(options->shortest_fault / period / 2), FEWEST_SAMPLES);
    if (length >= (double)shape->length)
        return;
    shape->length = (size_t)length;
    shape->step = options->has_own_step ? shape->step : shape->length / STEPS_A_WINDOW;
    note("a window has %zu samples, to fit faults of %.0f s; -w sets another", shape->length,
         options->shortest_fault);
}

static int choose_shape(struct windower *windower, struct error *err)
{
    const struct window_options *options = windower->options;
    struct window_shape *shape = &windower->resampling.shape;
    double period = windower->resampling.period, wanted = wanted_setting(windower, RECIPE_WINDOW);
    if (in_samples("--window", options->length, period, 1, &shape->length, err) < 0 ||
        in_samples("--step", options->step, period, 1, &shape->step, err) < 0 ||
        in_samples("--max-gap", options->max_gap, period, 0, &shape->max_gap, err) < 0 ||
        in_samples("--trim", options->trim, period, 0, &shape->trim, err) < 0)
        return -1;
    if (!wanted && !options->has_own_length && options->shortest_fault > 0)
        fit_shape(shape, options, period);
    if (wanted && wanted != (double)shape->length)
        return fail(err, "the window length is %zu samples, but the model has %g; leave out -w",
                    shape->length, wanted);
    return 0;
}

static int start(struct windower *windower, struct error *err)
{
    windower->started = true;
    column_map_settle_counters(&windower->column_map, &windower->lookahead);
    if (choose_period(windower, err) < 0 || choose_shape(windower, err) < 0 ||
        write_header(windower, err) < 0)
        return -1;
    /* The held rows may be of earlier headers, which sink_row sends again. */
    for (size_t i = 0; i < windower->lookahead.count; i++)
        if (sink_row(&windower->sink, windower->lookahead.rows[i].row, err) < 0)
            return -1;
    lookahead_free(&windower->lookahead);
    return 0;
}

/* Returns how many samples to look ahead. That is no more than the first window needs, so as not to
 * delay it, unless so few leave the period or an ambiguous column uncertain. */
static size_t samples_to_look_ahead(const struct windower *windower)
{
    const struct window_options *options = windower->options;
    struct period found = lookahead_period(&windower->lookahead);
    double known = options->period ? options->period : wanted_setting(windower, RECIPE_PERIOD);
    double period = known ? known : found.seconds, length = options->length.amount;
    if (options->length.in_seconds)
        length = period ? round(length / period) : INFINITY;
    bool guesses = column_map_guesses_counters(&windower->column_map);
    bool settled = found.steady || known || windower->column_map.slots.time == NOT_FOUND;
    bool is_ambiguous = windower->column_map.has_ambiguous;
    size_t least = !settled || is_ambiguous ? LOOKAHEAD_SAMPLES : guesses ? 3 : 1;
    size_t most =
        guesses || is_ambiguous || !found.steady ? LONG_LOOKAHEAD_SAMPLES : LOOKAHEAD_SAMPLES;
    return max_size(least, (size_t)fmin(length + (double)lead_of(windower), (double)most));
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct windower *windower = (struct windower *)sink;
    if (column_map_bind(&windower->column_map, schema, err) < 0)
        return -1;
    return windower->started ? write_header(windower, err) : 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct windower *windower = (struct windower *)sink;
    if (windower->started)
        return add_sample(windower, row, err);
    size_t before = windower->lookahead.longest_count;
    if (lookahead_add(&windower->lookahead, row, err) < 0)
        return -1;
    size_t wanted =
        windower->lookahead.longest_count > before ? samples_to_look_ahead(windower) : SIZE_MAX;
    return lookahead_has(&windower->lookahead, wanted) ? start(windower, err) : 0;
}

static void note_counts(const struct windower *windower)
{
    const struct resample_counts *counts = &windower->resampling.counts;
    const struct window_shape *shape = &windower->resampling.shape;
    note_total(counts->breaks, "gaps and steps back");
    note_total(windower->silences, "silences");
    note_total(windower->starved, "times that a node gave no window");
    if (counts->repeated)
        note("skipped %zu duplicate or late row%s", counts->repeated, plural(counts->repeated));
    if (counts->reordered)
        note("put %zu out-of-order row%s in place", counts->reordered, plural(counts->reordered));
    if (counts->filled)
        note("filled %zu missing sample%s", counts->filled, plural(counts->filled));
    if (windower->untimed)
        note("skipped %zu row%s with no time", windower->untimed, plural(windower->untimed));
    if (windower->windows == 0)
        note("no window: one takes %zu samples of a series in a row, and the input has %zu in all",
             shape->length + shape->lead + 2 * shape->trim, windower->samples);
}

static int finish(struct sink *sink, struct error *err)
{
    struct windower *windower = (struct windower *)sink;
    if (!windower->column_map.schema)
        return 0;
    if (!windower->started && start(windower, err) < 0)
        return -1;
    for (struct series *series = windower->series.oldest; series; series = series->newer)
        if (resampler_flush(series->state, &windower->resampling, err) < 0)
            return -1;
    counter_hint_finish(&windower->hint, &windower->column_map);
    note_counts(windower);
    return 0;
}

static void release(struct sink *sink)
{
    struct windower *windower = (struct windower *)sink;
    series_table_free(&windower->series, resampler_free);
    series_table_free(&windower->watch.nodes, free);
    lookahead_free(&windower->lookahead);
    counter_hint_free(&windower->hint);
    column_map_free(&windower->column_map);
    schema_release(windower->schema);
    free(windower->fields);
    free(windower->cells);
    free(windower);
}

static bool is_chosen(const void *choice, const struct column *column)
{
    return column_is_chosen(choice, column);
}

struct column_test window_needs(const struct window_options *options)
{
    return (struct column_test){is_chosen, &options->column_map.columns};
}

struct sink *windower_new(const struct window_options *options, struct sink *next)
{
    struct windower *windower = NEW(struct windower, 1);
    *windower = (struct windower){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .next = next,
        .options = options,
        .column_map = {.options = &options->column_map},
        .resampling = {.keeps_going = options->column_map.keeps_going,
                       .context = windower,
                       .emit = emit},
    };
    return &windower->sink;
}
