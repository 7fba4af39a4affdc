#include <float.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "detect/baseline/learning.h"
#include "detect/baseline/state_file.h"
#include "detect/baseline/state_tables.h"
#include "frame/keys.h"
#include "io/atomic_file.h"

#define fail_state(err, what, ...)                                                                 \
    fail(err, "the state is damaged: " what "; remove it to learn afresh", ##__VA_ARGS__)

struct state_reader {
    struct detector *detector;
    struct table_layout layouts[STATE_TABLES];
    bool has_recipe;
    struct watched_node *node;
    size_t rows; /* of the present table */
    floats *values;
};

static int check_recipe(const struct state_reader *reader, const struct schema *schema,
                        struct error *err)
{
    const struct recipe *recipe = &schema->recipe;
    if (schema->kind != KIND_MODEL ||
        !same_text(recipe_text(recipe, RECIPE_LEARNER), STATE_LEARNER))
        return fail(err, "this is not a state that tsdetect wrote; give --state another name");
    if (recipe_number(recipe, "state", 0) != STATE_VERSION)
        return fail(err, "a later release of vitals wrote this state; upgrade, or remove it");
    double step = recipe_number(recipe, RECIPE_STEP, 0);
    if (step == reader->detector->stepper.forced_step)
        return 0;
    return step > 0 ? fail(err, "it was learnt with --step %g; give that, or remove it", step)
                    : fail(err, "it was learnt with no --step; leave that out, or remove it");
}

static int take_header(void *context, const struct schema *schema,
                       const struct table_layout **table, struct error *err)
{
    struct state_reader *reader = context;
    if (!reader->has_recipe && check_recipe(reader, schema, err) < 0)
        return -1;
    reader->has_recipe = true;
    reader->rows = 0;
    *table = table_find(reader->layouts, STATE_TABLES, schema);
    return 0;
}

static int unpack(enum state_table table, const struct table_row *row, void *to, size_t lane,
                  struct error *err)
{
    const char *name = state_unpack(table, row->numbers, to, lane);
    return name ? fail_state(err, "'%s' is out of range in the table %s", name, row->table->name)
                : 0;
}

static bool is_time(double seconds)
{
    return fabs(seconds) < 2e12;
}

/* A clock that is not sound would never reach the next sample. */
static bool is_sound(const struct watched_node *node)
{
    const struct step_clock *clock = &node->stepped.clock;
    bool has_times = is_time(node->stepped.last_time) && is_time(clock->start) &&
                     is_time(clock->end) && clock->period >= 0 && is_time(clock->period);
    for (size_t i = 0; i < CLOCK_TIMES; i++)
        has_times &= is_time(clock->times[i]);
    return has_times && clock->count > 0 && node->baseline.verdict <= IS_ACCEPTED &&
           node->baseline.age >= 0 &&
           (clock->count == 1 || (clock->step >= 1e-3 && is_time(clock->step) &&
                                  clock->end > node->stepped.last_time - clock->step));
}

static int read_node(struct state_reader *reader, const struct table_row *row, struct error *err)
{
    struct stepper *stepper = &reader->detector->stepper;
    if (series_table_find(&stepper->order.nodes, row->text, NULL) || row->wide_count != CLOCK_TIMES)
        return fail_state(err, "a node is repeated, or lacks its latest times");
    struct series *series = sample_order_node(&stepper->order, row->text, err);
    if (!series || unpack(TABLE_NODE, row, series->state, 0, err) < 0)
        return -1;
    struct watched_node *node = reader->node = series->state;
    memcpy(node->stepped.clock.times, row->wide, sizeof node->stepped.clock.times);
    node->stepped.clock.forced_step = stepper->forced_step;
    node->stepped.ordered.resumes = true;
    series->time = node->stepped.last_time;
    return is_sound(node) ? 0 : fail_state(err, "a node's times are impossible");
}

/* Returns the row's values if it has `count` that a float can hold, and else NULL. */
static floats *values_of(struct state_reader *reader, const struct table_row *row, size_t count)
{
    if (row->wide_count != count)
        return NULL;
    RESIZE(reader->values, floats_for(count))[floats_for(count) - 1] = floats_of(NAN);
    for (size_t i = 0; i < row->wide_count; i++) {
        if (fabs(row->wide[i]) > FLT_MAX)
            return NULL;
        FLOAT_AT(reader->values, i) = (float)row->wide[i];
    }
    return reader->values;
}

static int read_reference(struct state_reader *reader, const struct table_row *row,
                          struct error *err)
{
    struct references *references = &reader->node->baseline.references;
    struct reference_record record;
    const floats *values = values_of(reader, row, references->width);
    if (unpack(TABLE_REFERENCES, row, &record, 0, err) < 0)
        return -1;
    if (!values || references->count == MOST_REFERENCES || !(record.hour >= 0 && record.hour <= 24))
        return fail_state(err, "a reference does not fit its node");
    references_put(references, references->count, values, record.hour, record.usable_from);
    return 0;
}

static int read_episode(struct state_reader *reader, const struct table_row *row, struct error *err)
{
    struct past_episode record = {.width = row->wide_count};
    if (unpack(TABLE_EPISODES, row, &record, 0, err) < 0)
        return -1;
    if (!(record.peaks = values_of(reader, row, reader->node->baseline.references.width)))
        return fail_state(err, "an episode does not fit its node");
    habits_add(&reader->node->baseline.habits, &record);
    return 0;
}

static int read_metric(struct state_reader *reader, enum state_table table,
                       const struct table_row *row, size_t metric, struct error *err)
{
    struct watched_node *node = reader->node;
    if (table == TABLE_MEANS && metric < reader->detector->columns.table.names.count) {
        metric_means_grow(&node->means, metric + 1);
        if (unpack(table, row, &node->means.items[metric], 0, err) < 0)
            return -1;
        return node->means.items[metric].steps_a_unit >= 1
                   ? 0
                   : fail_state(err, "a metric's digits are impossible");
    }
    if (table == TABLE_MEANS || metric >= node->means.count)
        return fail_state(err, "a node has too many metrics");
    baseline_widen(&node->baseline, metric + 1);
    size_t vector = metric / FLOAT_LANES, lane = metric % FLOAT_LANES;
    if (table == TABLE_SCALES)
        return unpack(table, row, &node->baseline.references.scales[vector], lane, err);
    const floats *daily = values_of(reader, row, DAILY_BOUNDS);
    if (!daily)
        return fail_state(err, "a metric lacks its daily ranges");
    for (size_t bound = 0; bound < DAILY_BOUNDS; bound++)
        node->baseline.metrics[vector].daily[bound][lane] = FLOAT_AT(daily, bound);
    return unpack(table, row, &node->baseline.metrics[vector], lane, err);
}

static int take_row(void *context, const struct table_row *row, struct error *err)
{
    struct state_reader *reader = context;
    struct detector *detector = reader->detector;
    struct watched_node *node = reader->node;
    enum state_table table = (enum state_table)(row->table - reader->layouts);
    size_t at = reader->rows++;
    if (table > TABLE_NODE ? !node : table < TABLE_NODE && (node || !row->text))
        return fail_state(err, "its table %s is out of place", row->table->name);
    switch (table) {
    case TABLE_KEYS:
        return !is_time_key(row->text) && names_add(&detector->stepper.keys, row->text) == at
                   ? 0
                   : fail_state(err, "a key is repeated");
    case TABLE_COLUMNS:
        return metric_columns_add(&detector->columns, row->text, NAN) == at
                   ? 0
                   : fail_state(err, "a column is repeated");
    case TABLE_NODE:
        return read_node(reader, row, err);
    case TABLE_NODE_KEYS:
        if (at != node->stepped.key_count || at >= detector->stepper.keys.count)
            return fail_state(err, "a node has too many keys");
        RESIZE(node->stepped.keys, ++node->stepped.key_count)[at] = mem_strdup(row->text);
        return 0;
    case TABLE_REFERENCES:
        return read_reference(reader, row, err);
    case TABLE_PEAKS:
        if (at >= MOST_PEAKS || !(fabs(row->numbers[0]) <= FLT_MAX))
            return fail_state(err, "a node's past scores are impossible");
        node->baseline.threshold.peaks[at] = (float)row->numbers[0];
        return 0;
    case TABLE_EPISODES:
        return read_episode(reader, row, err);
    default:
        return read_metric(reader, table, row, at, err);
    }
}

static int finish(void *context, struct error *err)
{
    return ((struct state_reader *)context)->has_recipe ? 0 : fail_state(err, "it has no tables");
}

int state_file_open(struct detector *detector, const char *path, struct error *err)
{
    static const struct table_handler handler = {take_header, take_row, finish};
    struct atomic_file trial;
    if (atomic_file_open(&trial, path, err) < 0)
        return -1;
    atomic_file_close(&trial);
    /* An empty file, such as mktemp makes, holds nothing yet. */
    struct stat status;
    if (stat(path, &status) < 0 || status.st_size == 0)
        return 0;
    struct state_reader reader = {.detector = detector};
    state_layouts(reader.layouts);
    int result = tables_read(path, &handler, &reader, err);
    free(reader.values);
    return result;
}
