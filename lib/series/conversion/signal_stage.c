#include "series/conversion/signal_stage.h"

#include "frame/commands.h"
#include "frame/leaders.h"
#include "series/steps/sample_order.h"
#include "signal/signals.h"

struct node {
    struct ordered_node ordered;
    struct converter_state converter;
};

/* Where a number of the output comes from. */
struct origin {
    size_t quantity; /* NOT_FOUND for a column of the input */
    size_t at;       /* the device, NOT_FOUND for all of them; or the input's slot */
};

struct signal_stage {
    struct sink sink;
    struct sink *next;
    struct sample_order order;
    struct converter converter;
    struct signals signals;
    bool in_detail, has_advised;
    struct schema *schema;
    struct origin *origins;
    size_t *text_slots; /* in the input, of each field */
    size_t key_count, time_slot;
    struct field *fields;
    double *cells;
};

static int add_number(struct signal_stage *stage, const char *name, struct origin origin,
                      struct error *err)
{
    RESIZE(stage->origins, stage->schema->width + 1)[stage->schema->width] = origin;
    return schema_add(stage->schema, name, TYPE_DOUBLE, ROLE_VALUE, err);
}

static int add_devices(struct signal_stage *stage, size_t quantity, struct error *err)
{
    const struct converter *converter = &stage->converter;
    const struct names *devices = &converter->devices[quantities[quantity].kind].names;
    int status = 0;
    for (size_t i = 0; i < devices->count && status == 0; i++) {
        if (!*devices->items[i] || !converter_can_give(converter, quantity))
            continue;
        char *name = mem_format("%s:%s", devices->items[i], quantities[quantity].name);
        status = add_number(stage, name, (struct origin){quantity, i}, err);
        free(name);
    }
    return status;
}

static int add_details(struct signal_stage *stage, const struct schema *in, struct error *err)
{
    for (size_t quantity = 0; quantity < quantity_count; quantity++)
        if (quantity_is_signal(&quantities[quantity]) && add_devices(stage, quantity, err) < 0)
            return -1;
    size_t commands = commands_slot_of(in);
    for (const struct column *c = in->columns; c != in->columns + in->count; c++) {
        if (c->role == ROLE_KEY ||
            !(is_leader_column(c->name) || (column_is_field(c) && c->slot == commands)))
            continue;
        size_t field = stage->schema->field_count;
        RESIZE(stage->text_slots, field + 1)[field] = c->slot;
        if ((c->type == TYPE_TEXT
                 ? schema_add(stage->schema, c->name, TYPE_TEXT, ROLE_VALUE, err)
                 : add_number(stage, c->name, (struct origin){NOT_FOUND, c->slot}, err)) < 0)
            return -1;
    }
    return 0;
}

static int take_header(struct sink *sink, const struct schema *in, struct error *err)
{
    struct signal_stage *stage = (struct signal_stage *)sink;
    if (sample_order_bind(&stage->order, in, err) < 0)
        return -1;
    converter_bind(&stage->converter, in, sample_order_now(&stage->order));
    stage->has_advised = stage->has_advised || advise_on_signals(&stage->converter);
    schema_release(stage->schema);
    stage->schema = schema_with_keys_of(in, KIND_SAMPLES);
    stage->time_slot = NOT_FOUND;
    if (!keys_have_time(&stage->order.keys) &&
        schema_need_key(stage->schema, "time", &stage->time_slot, err) < 0)
        return -1;
    stage->key_count = stage->schema->field_count;
    for (size_t i = 0; i < quantity_count; i++)
        if (quantity_is_signal(&quantities[i]) &&
            add_number(stage, quantities[i].name, (struct origin){i, NOT_FOUND}, err) < 0)
            return -1;
    if (stage->in_detail && add_details(stage, in, err) < 0)
        return -1;
    RESIZE(stage->fields, stage->schema->field_count);
    RESIZE(stage->cells, stage->schema->width);
    return sink_header(stage->next, stage->schema, err);
}

static double value_of(const struct signals *signals, struct origin origin, const struct row *row)
{
    if (origin.quantity == NOT_FOUND)
        return row->cells[origin.at].real;
    if (origin.at != NOT_FOUND)
        return *signal_lanes(signals, origin.quantity, origin.at);
    return signal_combined(signals, origin.quantity, 0);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct signal_stage *stage = (struct signal_stage *)sink;
    struct series *node;
    enum sample_place place = sample_order_take(&stage->order, row, &node, err);
    if (place <= SAMPLE_SKIPPED)
        return place;
    struct node *state = node->state;
    if (place == SAMPLE_RESTARTS)
        converter_state_free(&state->converter);
    signals_of_sample(&stage->signals, &stage->converter, &state->converter, row, node->time,
                      state->ordered.spacing);
    row_copy_keys(row, stage->fields);
    if (stage->time_slot != NOT_FOUND)
        stage->fields[stage->time_slot] = (struct field){NULL, node->time};
    for (size_t i = stage->key_count; i < stage->schema->field_count; i++)
        stage->fields[i] = row->fields[stage->text_slots[i]];
    for (size_t i = 0; i < stage->schema->width; i++) {
        double value = value_of(&stage->signals, stage->origins[i], row);
        stage->cells[i] = isnan(value) ? NAN : value; /* a stream has one NaN */
    }
    return sink_row(stage->next,
                    &(struct row){stage->schema, stage->fields, as_cells(stage->cells)}, err);
}

static int finish(struct sink *sink, struct error *err)
{
    (void)err;
    sample_order_report(&((struct signal_stage *)sink)->order);
    return 0;
}

static void release(struct sink *sink)
{
    struct signal_stage *stage = (struct signal_stage *)sink;
    for (struct series *node = stage->order.nodes.oldest; node; node = node->newer)
        converter_state_free(&((struct node *)node->state)->converter);
    sample_order_free(&stage->order);
    signals_free(&stage->signals);
    converter_free(&stage->converter);
    schema_release(stage->schema);
    free(stage->origins);
    free(stage->text_slots);
    free(stage->fields);
    free(stage->cells);
    free(stage);
}

struct sink *signal_stage_new(const struct signal_options *options, bool in_detail,
                              struct sink *next)
{
    struct signal_stage *stage = NEW(struct signal_stage, 1);
    stage->sink =
        (struct sink){.header = take_header, .row = take_row, .finish = finish, .free = release};
    stage->next = next;
    stage->in_detail = in_detail;
    stage->order =
        (struct sample_order){.period = options->period, .node_bytes = sizeof(struct node)};
    converter_init(&stage->converter, options->size);
    return &stage->sink;
}
