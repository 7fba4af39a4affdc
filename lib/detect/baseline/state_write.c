#include "detect/baseline/state_file.h"
#include "detect/baseline/state_tables.h"
#include "stream/writer.h"

struct state_writer {
    struct table_writer tables;
    struct table_layout layouts[STATE_TABLES];
    double *numbers; /* room for the widest row */
};

/* Writes one lane of a structure's members, and then `count` values, which are padded with 0. */
static void write_record(struct state_writer *writer, enum state_table table, const void *record,
                         size_t lane, const floats *values, size_t count)
{
    size_t wide_count = writer->tables.wide_count;
    double *wide = writer->numbers + writer->tables.schema->width - wide_count;
    state_pack(table, record, lane, writer->numbers);
    for (size_t i = 0; i < wide_count; i++)
        wide[i] = i < count ? FLOAT_AT(values, i) : 0;
    table_write_row(&writer->tables, NULL, writer->numbers);
}

static void write_texts(struct state_writer *writer, char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table_write_row(&writer->tables, texts[i], writer->numbers);
}

static void write_baseline(struct state_writer *writer, const struct baseline *baseline)
{
    const struct references *references = &baseline->references;
    size_t width = references->width;
    table_write_wide_header(&writer->tables, &writer->layouts[TABLE_METRICS], DAILY_BOUNDS);
    for (size_t i = 0; i < width; i++) {
        const struct tracked_metrics *metrics = &baseline->metrics[i / FLOAT_LANES];
        floats daily[DAILY_BOUNDS / FLOAT_LANES];
        for (size_t bound = 0; bound < DAILY_BOUNDS; bound++)
            FLOAT_AT(daily, bound) = metrics->daily[bound][i % FLOAT_LANES];
        write_record(writer, TABLE_METRICS, metrics, i % FLOAT_LANES, daily, DAILY_BOUNDS);
    }
    table_write_header(&writer->tables, &writer->layouts[TABLE_SCALES]);
    for (size_t i = 0; i < width; i++)
        write_record(writer, TABLE_SCALES, &references->scales[i / FLOAT_LANES], i % FLOAT_LANES,
                     NULL, 0);
    table_write_wide_header(&writer->tables, &writer->layouts[TABLE_REFERENCES], width);
    for (size_t i = 0; i < references->count; i++)
        write_record(writer, TABLE_REFERENCES,
                     &(struct reference_record){references->hours[i], references->usable_from[i]},
                     0, references_row(references, i), width);
    table_write_header(&writer->tables, &writer->layouts[TABLE_PEAKS]);
    for (size_t i = 0; i < min_size(baseline->threshold.blocks, MOST_PEAKS); i++)
        table_write_row(&writer->tables, NULL, &(double){baseline->threshold.peaks[i]});
    table_write_wide_header(&writer->tables, &writer->layouts[TABLE_EPISODES], width);
    for (size_t i = 0; i < baseline->habits.count; i++) {
        const struct past_episode *episode = &baseline->habits.episodes[i];
        write_record(writer, TABLE_EPISODES, episode, 0, episode->peaks, episode->width);
    }
}

static void write_node(struct state_writer *writer, const struct series *series)
{
    struct watched_node *node = series->state;
    metric_means_settle(&node->means);
    table_write_wide_header(&writer->tables, &writer->layouts[TABLE_NODE], CLOCK_TIMES);
    state_pack(TABLE_NODE, node, 0, writer->numbers);
    memcpy(writer->numbers + writer->tables.schema->width - CLOCK_TIMES, node->stepped.clock.times,
           sizeof node->stepped.clock.times);
    table_write_row(&writer->tables, series->node, writer->numbers);
    table_write_header(&writer->tables, &writer->layouts[TABLE_NODE_KEYS]);
    write_texts(writer, node->stepped.keys, node->stepped.key_count);
    table_write_header(&writer->tables, &writer->layouts[TABLE_MEANS]);
    for (size_t i = 0; i < node->means.count; i++)
        write_record(writer, TABLE_MEANS, &node->means.items[i], 0, NULL, 0);
    if (node->baseline.references.width > 0)
        write_baseline(writer, &node->baseline);
}

static int write_tables(const struct detector *detector, struct sink *out, struct error *err)
{
    const struct stepper *stepper = &detector->stepper;
    const struct names *columns = &detector->columns.table.names;
    struct state_writer writer = {
        .tables = {.out = out, .err = err},
        .numbers = NEW(double, MAX_TABLE_NUMBERS + DAILY_BOUNDS + columns->count)};
    state_layouts(writer.layouts);
    struct recipe recipe = {0};
    recipe_set_text(&recipe, RECIPE_LEARNER, STATE_LEARNER);
    recipe_set_number(&recipe, "state", STATE_VERSION);
    recipe_set_number(&recipe, RECIPE_STEP, stepper->forced_step);
    table_write_recipe_header(&writer.tables, &writer.layouts[TABLE_KEYS], &recipe);
    recipe_free(&recipe);
    write_texts(&writer, stepper->keys.items, stepper->keys.count);
    table_write_header(&writer.tables, &writer.layouts[TABLE_COLUMNS]);
    write_texts(&writer, columns->items, columns->count);
    for (const struct series *node = stepper->order.nodes.oldest; node; node = node->newer)
        write_node(&writer, node);
    free(writer.numbers);
    return table_writer_finish(&writer.tables);
}

int state_file_write(const struct detector *detector, const char *path, struct error *err)
{
    struct writer *out = writer_open(&(struct write_options){.path = path, .compress = true}, err);
    int status = !out || write_tables(detector, writer_sink(out), err) < 0
                     ? -1
                     : sink_finish(writer_sink(out), err);
    writer_free(out);
    return status;
}
