#include "series/window/unwindow.h"

#include "base/mem.h"
#include "frame/keys.h"
#include "series/series_table.h"

struct node {
    struct span window; /* the latest */
    double time;        /* of the latest sample */
    uint64_t schema_id;
    double *totals;
};

struct held_sample {
    double time;
    size_t number;
    struct row *row;
};

struct unwindower {
    struct sink sink;
    struct sink *next;
    struct schema *schema;
    struct key_slots keys;
    struct series_table nodes;
    double *values;
    bool *is_difference;
    struct held_sample *held;
    size_t held_count, held_capacity, taken;
    double passed; /* all samples before this time have gone on */
};

static int by_time(const void *left, const void *right)
{
    const struct held_sample *a = left, *b = right;
    return ORDER(a->time, b->time) ?: ORDER(a->number, b->number);
}

/* A window brings many samples of one node at once. The others would seem silent meanwhile, so the
 * samples wait, and go on in order of time. */
static int pass_on(struct unwindower *stage, double until, struct error *err)
{
    if (stage->held_count == 0)
        return 0;
    qsort(stage->held, stage->held_count, sizeof *stage->held, by_time);
    size_t passed = 0;
    int status = 0;
    for (; status == 0 && passed < stage->held_count && stage->held[passed].time < until;
         passed++) {
        status = sink_row(stage->next, stage->held[passed].row, err);
        row_free(stage->held[passed].row);
    }
    stage->held_count -= passed;
    memmove(stage->held, stage->held + passed, stage->held_count * sizeof *stage->held);
    return status;
}

static int take_header(struct sink *sink, const struct schema *in, struct error *err)
{
    struct unwindower *stage = (struct unwindower *)sink;
    if (schema_expect(in, KIND_WINDOWS, err) < 0 || pass_on(stage, INFINITY, err) < 0)
        return -1;
    stage->keys = key_slots_of(in);
    schema_release(stage->schema);
    stage->schema = schema_new(KIND_SAMPLES);
    schema_append(stage->schema, "time", TYPE_DOUBLE, ROLE_KEY);
    schema_append(stage->schema, "node", TYPE_TEXT, ROLE_KEY);
    schema_append(stage->schema, "job", TYPE_TEXT, ROLE_KEY);
    RESIZE(stage->values, in->width);
    RESIZE(stage->is_difference, in->width);
    for (const struct column *c = in->columns; c != in->columns + in->count; c++) {
        if (column_is_field(c))
            continue;
        if (schema_add(stage->schema, c->name, TYPE_DOUBLE, ROLE_VALUE, err) < 0)
            return -1;
        stage->is_difference[c->slot] = c->role == ROLE_DIFFERENCE;
    }
    return 0;
}

/* The totals start above 0, which would read as a sampler that failed. */
static struct node *node_of(struct series *series, const struct schema *schema)
{
    struct node *node = series->state = series->state ? series->state : NEW(struct node, 1);
    if (node->schema_id == schema->id)
        return node;
    *node = (struct node){{NAN, NAN}, NAN, schema->id, RESIZE(node->totals, schema->width)};
    for (size_t i = 0; i < schema->width; i++)
        node->totals[i] = 1;
    return node;
}

/* `periods` is the time since the last sample. Across a gap, a counter keeps its rate. */
static void restore_sample(struct unwindower *stage, struct node *node, const union cell *cells,
                           double periods)
{
    for (size_t i = 0; i < stage->schema->width; i++) {
        double value = cells[i].real;
        bool is_summed = stage->is_difference[i] && isfinite(value);
        stage->values[i] = is_summed ? node->totals[i] += value * periods : value;
    }
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct unwindower *stage = (struct unwindower *)sink;
    struct span span = row_span(row, &stage->keys);
    const char *name = row_text(row, stage->keys.node), *job = row_text(row, stage->keys.job);
    if (!(span_length(span) > 0) || !isfinite(span_length(span)))
        return 0;
    struct series *series = series_table_touch(&stage->nodes, name, NULL, 0, err);
    if (!series)
        return -1;
    struct node *node = node_of(series, row->schema);
    size_t depth = row->schema->depth, width = row->schema->width;
    double period = span_length(span) / (double)depth;
    bool goes_back = span.start < node->window.start;
    if (goes_back || fabs(span.start - stage->passed) >= span_length(span)) {
        if (pass_on(stage, goes_back || span.start < stage->passed ? INFINITY : span.start, err) <
            0)
            return -1;
        stage->passed = span.start;
    }
    if (goes_back)
        node->time = NAN;
    node->window = span;
    for (size_t i = 0; i < depth; i++) {
        double time = span.start + (double)i * period, periods = (time - node->time) / period;
        if (periods < 0.5)
            continue;
        restore_sample(stage, node, row->cells + i * width, periods > 1.5 ? periods : 1);
        node->time = time;
        struct field keys[] = {{NULL, time}, {name, NAN}, {job, NAN}};
        RESERVE(stage->held, stage->held_capacity, stage->held_count + 1);
        stage->held[stage->held_count++] = (struct held_sample){
            time, stage->taken++,
            row_clone(&(struct row){stage->schema, keys, as_cells(stage->values)})};
    }
    return 0;
}

static int finish(struct sink *sink, struct error *err)
{
    return pass_on((struct unwindower *)sink, INFINITY, err);
}

static void free_node(void *state)
{
    free(((struct node *)state)->totals);
    free(state);
}

static void release(struct sink *sink)
{
    struct unwindower *stage = (struct unwindower *)sink;
    for (size_t i = 0; i < stage->held_count; i++)
        row_free(stage->held[i].row);
    free(stage->held);
    series_table_free(&stage->nodes, free_node);
    schema_release(stage->schema);
    free(stage->values);
    free(stage->is_difference);
    free(stage);
}

struct sink *unwindower_new(struct sink *next)
{
    struct unwindower *stage = NEW(struct unwindower, 1);
    *stage = (struct unwindower){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .next = next};
    return &stage->sink;
}
