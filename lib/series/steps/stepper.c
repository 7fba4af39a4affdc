#include "series/steps/stepper.h"

#include "base/clock.h"
#include "base/mem.h"
#include "series/overdue.h"

/* A longer gap ends in one row that spans the rest of it. */
enum { MOST_ROWS_A_GAP = 1000, SILENT_ROUNDS = 3, SPAN_KEYS = 2, MOST_SWEPT_IN_TURN = 16 };

static const double greatest_skew = 900, forgotten_after = 30.0 * DAY_SECONDS;

struct field *stepper_keys(struct stepper *stepper, const struct step_event *event)
{
    struct field *field = stepper->key_fields;
    for (size_t i = 0; i < stepper->keys.count; i++)
        *field++ = (struct field){event_key(event, i), NAN};
    field[0] = (struct field){NULL, event->span.start};
    field[1] = (struct field){NULL, event->span.end};
    return stepper->key_fields;
}

static inline void describe_node(struct step_event *event, const struct stepper *stepper,
                                 struct stepped_node *node)
{
    *event = (struct step_event){.node = node,
                                 .row = event->row,
                                 .time = node->last_time,
                                 .spacing = node->ordered.spacing,
                                 .period = node->clock.period,
                                 .step = node->clock.step,
                                 .skew = node->skew,
                                 .keys = node->keys,
                                 .key_count = (uint32_t)node->key_count,
                                 .round = stepper->order.round,
                                 .has_company = stepper->order.nodes.count > 1};
}

struct step_event stepper_present(const struct stepper *stepper, struct stepped_node *node)
{
    struct step_event event = {0};
    describe_node(&event, stepper, node);
    return event;
}

static struct step_event *add_event(struct stepper *stepper, struct stepped_node *node,
                                    const struct row *row)
{
    node->batched.number = node->batched.batch ? node->batched.number : stepper->numbered++;
    stepper->latest_event = step_batches_add(stepper->batches, &node->batched, row);
    describe_node(stepper->latest_event, stepper, node);
    return stepper->latest_event;
}

static int flush(struct sink *sink, struct error *err)
{
    return step_batches_drain(((struct stepper *)sink)->batches, err);
}

static struct schema *key_schema(const struct names *keys)
{
    struct schema *schema = schema_new(KIND_SAMPLES);
    for (size_t i = 0; i < keys->count; i++)
        schema_append(schema, keys->items[i], TYPE_TEXT, ROLE_KEY);
    schema_append(schema, "start", TYPE_DOUBLE, ROLE_KEY);
    schema_append(schema, "end", TYPE_DOUBLE, ROLE_KEY);
    return schema;
}

static int take_header(struct sink *sink, const struct schema *in, struct error *err)
{
    struct stepper *stepper = (struct stepper *)sink;
    if (flush(sink, err) < 0 || sample_order_bind(&stepper->order, in, err) < 0)
        return -1;
    schema_assign(&stepper->schema, in);
    struct names *keys = &stepper->keys;
    size_t known = keys->count;
    for (const struct column *c = in->columns; c != in->columns + in->count; c++)
        if (c->role == ROLE_KEY && !is_time_key(c->name))
            names_add(keys, c->name);
    struct schema *out = !stepper->key_fields || keys->count > known ? key_schema(keys) : NULL;
    RESIZE(stepper->key_fields, keys->count + SPAN_KEYS);
    RESIZE(stepper->key_slots, keys->count + 1);
    for (size_t i = 0; i < keys->count; i++)
        stepper->key_slots[i] = schema_field(in, keys->items[i]);
    stepper->node_key = names_find(keys, "node");
    stepper->job_key = names_find(keys, "job");
    int status = stepper->handler->bind(stepper, in, out, err);
    schema_release(out);
    return status;
}

/* Earlier events keep the keys that they have. */
static void set_key(struct stepper *stepper, struct stepped_node *node, size_t key, char *text)
{
    char **keys = NEW(char *, stepper->keys.count);
    for (size_t i = 0; i < node->key_count; i++)
        keys[i] = node->keys[i];
    step_batches_retire(stepper->batches, keys[key]);
    step_batches_retire(stepper->batches, node->keys);
    keys[key] = text;
    node->keys = keys;
    node->key_count = stepper->keys.count;
}

/* The job is the latest sample's, so that a change of job leaves no step without one. */
static void take_keys(struct stepper *stepper, struct stepped_node *node, const struct row *row)
{
    for (size_t i = 0; i < stepper->keys.count; i++) {
        const char *key = row_text(row, stepper->key_slots[i]),
                   *own = i < node->key_count ? node->keys[i] : NULL;
        bool replaces = node->samples == 0 || i == stepper->job_key;
        if (i >= node->key_count || ((own || replaces) && !same_text(key, own)))
            set_key(stepper, node, i, replaces ? mem_strdup(key) : NULL);
    }
}

/* Makes the event end the open step, and opens the next. */
static void close_step(struct step_event *event, bool lacks_rates)
{
    struct stepped_node *node = event->node;
    struct step_clock *clock = &node->clock;
    bool was_silent = node->is_silent;
    event->is_silent = node->is_silent =
        node->samples == 0 &&
        (was_silent || clock->start - node->last_time >= samples_overdue_after(clock->period));
    event->closes = true;
    event->span = (struct span){clock->start, clock->end};
    event->samples = (uint32_t)node->samples;
    event->has_just_stopped = node->is_silent && !was_silent;
    event->lacks_rates = lacks_rates && !node->is_silent;
    node->samples = 0;
    step_clock_next(clock);
}

static void close_steps_before(struct stepper *stepper, struct stepped_node *node, double time)
{
    for (size_t rows = 0; step_clock_is_past(&node->clock, time); rows++) {
        if (rows >= MOST_ROWS_A_GAP && node->is_silent)
            step_clock_stretch(&node->clock, time);
        close_step(add_event(stepper, node, NULL), node->clock.count == 2);
    }
}

static void close_last_step(struct stepper *stepper, struct stepped_node *node)
{
    if (node->samples == 0)
        return;
    if (node->clock.count == 1)
        step_clock_start(&node->clock);
    close_step(add_event(stepper, node, NULL), false);
}

static bool came_alone(const struct series *series)
{
    return series->link && !series->link->has_had_company;
}

/* A log that is sorted by time starts late and ends late for a node whose clock is ahead. Returns
 * for how long that may explain that it goes on alone. */
static double lateness_of(const struct series *going, const struct series *stopped)
{
    const struct stepped_node *a = going->state, *b = stopped->state;
    double late = came_alone(stopped) ? a->first_time - b->first_time : a->joined_at - b->joined_at;
    return going->link->company == 0 && late > 0 && late <= greatest_skew ? late : 0;
}

/* A node that stops while another goes on gets its rows up to the first that says no-data. The rest
 * follow if it comes back, as it may only be that its file has ended. */
static void close_if_silent(struct stepper *stepper, const struct series *series,
                            const struct series *going)
{
    struct stepped_node *node = series->state;
    double now = fleet_clock_now(&stepper->fleet_clock, series->link, going->time) -
                 lateness_of(going, series);
    while (!node->is_silent && node->clock.count > 1 &&
           now - node->clock.end > samples_overdue_after(node->clock.period))
        close_step(add_event(stepper, node, NULL), false);
}

static void free_node(struct stepper *stepper, struct stepped_node *node)
{
    stepper->handler->free_node(stepper, node);
    for (size_t i = 0; i < node->key_count; i++)
        free(node->keys[i]);
    free(node->keys);
}

static int close_silent_nodes(struct stepper *stepper, const struct series *going,
                              struct error *err)
{
    struct series_table *nodes = &stepper->order.nodes;
    /* Where many nodes come one after another, each sample is a round. They wait for the end. */
    if (stepper->swept_round == stepper->order.round ||
        (nodes->count > MOST_SWEPT_IN_TURN && came_alone(going) && came_alone(nodes->oldest)))
        return 0;
    stepper->swept_round = stepper->order.round;
    struct series *series;
    while ((series = series_table_idle(nodes, stepper->swept_round, SILENT_ROUNDS))) {
        struct stepped_node *node = series->state;
        if (node->is_silent && going->time - node->last_time > forgotten_after &&
            !came_alone(series) && !stepper->keeps_nodes) {
            if (flush(&stepper->sink, err) < 0)
                return -1;
            stepper->latest_event = NULL;
            free_node(stepper, node);
            free(node);
            series_table_remove(nodes, series);
            continue;
        }
        /* It is looked at again after as many rounds, and holds up no other meanwhile. */
        close_if_silent(stepper, series, going);
        series_table_renew(nodes, series, stepper->swept_round - 1);
    }
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct stepper *stepper = (struct stepper *)sink;
    const struct step_handler *handler = stepper->handler;
    struct series *series;
    enum sample_place place = sample_order_take(&stepper->order, row, &series, err);
    if (place <= SAMPLE_SKIPPED)
        return place;
    struct stepped_node *node = series->state;
    double time = series->time;
    series_tick(series, &stepper->fleet_clock, time);
    if (place == SAMPLE_RESTARTS) {
        close_last_step(stepper, node);
        node->clock = (struct step_clock){.forced_step = stepper->forced_step};
        node->first_time = time;
        node->joined_at = series->link->position;
    }
    step_clock_add(&node->clock, time);
    node->skew = clock_skew_of(&stepper->usual_clock, &stepper->order.nodes, stepper->order.round,
                               series, node->clock.count, node->skew);
    if (place == SAMPLE_FOLLOWS)
        close_steps_before(stepper, node, time);
    take_keys(stepper, node, row);
    node->last_time = time;
    node->samples++;
    struct step_event *event = add_event(stepper, node, row);
    event->restarts = place == SAMPLE_RESTARTS;
    /* The row leaves at once if the next sample is due in a later step. */
    if (place == SAMPLE_FOLLOWS && step_clock_is_complete(&node->clock, time))
        close_step(event, false);
    if (close_silent_nodes(stepper, series, err) < 0)
        return -1;
    if (stepper->latest_event)
        stepper->latest_event->is_last_of_row = true;
    if (step_batches_pass_on(stepper->batches, stepper->order.nodes.count, err) < 0)
        return -1;
    return handler->after_sample ? handler->after_sample(stepper, err) : 0;
}

/* Returns the node whose samples reach furthest in this run, or NULL. */
static const struct series *last_to_end(const struct series_table *nodes)
{
    const struct series *last = NULL;
    for (const struct series *series = nodes->oldest; series; series = series->newer)
        last = series->link && (!last || series->time > last->time) ? series : last;
    return last;
}

/* A node that both starts and ends as much later than all the others has its clock ahead. */
static void note_late_node(struct stepper *stepper, const struct series *last)
{
    const struct stepped_node *own = last->state;
    double tolerance = samples_overdue_after(own->clock.period), late = 0;
    size_t others = 0;
    for (const struct series *series = stepper->order.nodes.oldest; series;
         series = series->newer) {
        if (series == last)
            continue;
        late = lateness_of(last, series);
        if (late <= tolerance || fabs(last->time - series->time - late) > tolerance)
            return;
        others++;
    }
    if (others >= 2 && own->skew == 0)
        note_clock_skew(&stepper->usual_clock, last->node, late);
}

static int finish(struct sink *sink, struct error *err)
{
    struct stepper *stepper = (struct stepper *)sink;
    const struct series *last = last_to_end(&stepper->order.nodes);
    for (struct series *series = stepper->order.nodes.oldest; series && !stepper->leaves_steps_open;
         series = series->newer) {
        if (came_alone(series))
            close_if_silent(stepper, series, last);
        close_last_step(stepper, series->state);
        if (step_batches_pass_on(stepper->batches, stepper->order.nodes.count, err) < 0)
            return -1;
    }
    if (flush(sink, err) < 0)
        return -1;
    if (last)
        note_late_node(stepper, last);
    sample_order_report(&stepper->order);
    return stepper->handler->finish ? stepper->handler->finish(stepper, err) : 0;
}

static void release(struct sink *sink)
{
    struct stepper *stepper = (struct stepper *)sink;
    step_batches_free(stepper->batches);
    schema_release(stepper->schema);
    for (struct series *series = stepper->order.nodes.oldest; series; series = series->newer)
        free_node(stepper, series->state);
    sample_order_free(&stepper->order);
    names_free(&stepper->keys);
    free(stepper->key_slots);
    free(stepper->key_fields);
    stepper->handler->free(stepper);
}

void stepper_init(struct stepper *stepper, const struct step_handler *handler,
                  struct step_options options, size_t node_bytes)
{
    *stepper =
        (struct stepper){.sink = {.header = take_header,
                                  .row = take_row,
                                  .flush = flush,
                                  .finish = finish,
                                  .free = release},
                         .handler = handler,
                         .batches = step_batches_new(&handler->events, stepper, options.threads),
                         .order = {.period = options.period, .node_bytes = node_bytes},
                         .forced_step = options.step};
}
