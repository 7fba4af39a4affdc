#include "learn/model_file.h"

#include "base/bounds.h"

enum part {
    PART_COLUMNS,
    PART_CLASSES,
    PART_NODES,
    PART_LEAVES,
    PART_SCALING,
    PART_WEIGHTS,
    PART_NEIGHBOURS,
    PART_RANGES,
    PART_COUNT
};
enum { MAX_PART_COLUMNS = 7, AXIS_NUMBERS = 3 };

/* The first two parts start with a text, their `name`. */
static const char *const part_names[] = {"columns", "classes",    "nodes",  "leaves", "scaling",
                                         "weights", "neighbours", "ranges", NULL};
static const char *const part_numbers[PART_COUNT][MAX_PART_COLUMNS] = {
    [PART_COLUMNS] = {"differenced", "min", "max", "importance"},
    [PART_CLASSES] = {"rows"},
    [PART_NODES] = {"tree", "column", "threshold", "missing_left", "left", "weight"},
    [PART_LEAVES] = {"tree", "node", "class", "amount"},
    [PART_SCALING] = {"centre", "factor"},
    [PART_WEIGHTS] = {"layer"},
    [PART_NEIGHBOURS] = {"centre", "spread", "weight"},
    [PART_RANGES] = {"low", "high"},
};

struct model_writer {
    const struct model *model;
    struct sink *out;
    struct schema *schema;
    struct error *err;
    int status;
};

/* The names of a part's numbers. The weights have one more for each of a layer's outputs, and the
 * neighbours for each row. */
static struct names numbers_of(enum part part, size_t outputs)
{
    struct names names = {0};
    for (const char *const *name = part_numbers[part]; *name; name++)
        names_add(&names, *name);
    for (size_t i = 0; i < outputs; i++) {
        char *name = mem_format("to_%zu", i);
        names_add(&names, name);
        free(name);
    }
    return names;
}

static void begin_wide_part(struct model_writer *writer, enum part part, size_t outputs)
{
    schema_release(writer->schema);
    struct schema *schema = writer->schema = schema_new(KIND_MODEL);
    schema->part = mem_strdup(part_names[part]);
    if (part == PART_COLUMNS)
        recipe_merge(&schema->recipe, &writer->model->columns->recipe);
    if (part <= PART_CLASSES)
        schema_append(schema, "name", TYPE_TEXT, ROLE_VALUE);
    struct names numbers = numbers_of(part, outputs);
    for (size_t i = 0; i < numbers.count; i++)
        schema_append(schema, numbers.items[i], TYPE_DOUBLE, ROLE_VALUE);
    names_free(&numbers);
    writer->status = writer->status < 0 ? -1 : sink_header(writer->out, schema, writer->err);
}

static void begin_part(struct model_writer *writer, enum part part)
{
    begin_wide_part(writer, part, 0);
}

static void put(struct model_writer *writer, const char *name, const double *numbers)
{
    struct row row = {writer->schema, &(struct field){name, NAN}, as_cells(numbers)};
    writer->status = writer->status < 0 ? -1 : sink_row(writer->out, &row, writer->err);
}

static void write_trees(struct model_writer *writer, const struct tree *trees, size_t count)
{
    begin_part(writer, PART_NODES);
    for (size_t t = 0; t < count; t++) {
        for (const struct tree_node *node = trees[t].nodes;
             node < trees[t].nodes + trees[t].node_count; node++) {
            if (node->column == LEAF)
                put(writer, NULL, (double[]){(double)t, NAN, NAN, NAN, NAN, node->weight});
            else
                put(writer, NULL,
                    (double[]){(double)t, node->column, node->threshold, node->missing_left,
                               node->first, node->weight});
        }
    }
    begin_part(writer, PART_LEAVES);
    for (size_t t = 0; t < count; t++) {
        for (size_t i = 0; i < trees[t].node_count; i++) {
            for (size_t k = 0; k < trees[t].nodes[i].share_count; k++) {
                const struct share *share = &trees[t].shares[trees[t].nodes[i].first + k];
                put(writer, NULL, (double[]){(double)t, (double)i, share->class_id, share->amount});
            }
        }
    }
}

static void write_network(struct model_writer *writer, const struct network *network)
{
    begin_part(writer, PART_SCALING);
    for (size_t i = 0; i < network->layers[0].inputs; i++)
        put(writer, NULL, (double[]){network->scaling.centres[i], network->scaling.factors[i]});
    for (size_t i = 0; i < network->layer_count; i++) {
        const struct layer *layer = &network->layers[i];
        begin_wide_part(writer, PART_WEIGHTS, layer->outputs);
        double *numbers = NEW(double, 1 + layer->outputs);
        numbers[0] = (double)i;
        for (size_t row = 0; row <= layer->inputs; row++) {
            memcpy(numbers + 1, layer->weights + row * layer->stride,
                   layer->outputs * sizeof *numbers);
            put(writer, NULL, numbers);
        }
        free(numbers);
    }
}

static void write_neighbourhood(struct model_writer *writer, const struct neighbourhood *hood)
{
    begin_wide_part(writer, PART_NEIGHBOURS, hood->rows);
    double *numbers = NEW(double, AXIS_NUMBERS + hood->rows);
    for (size_t i = 0; i < hood->width; i++) {
        numbers[0] = hood->axes[i].centre;
        numbers[1] = hood->axes[i].spread;
        numbers[2] = hood->axes[i].weight;
        memcpy(numbers + AXIS_NUMBERS, hood->positions + i * hood->rows,
               hood->rows * sizeof *numbers);
        put(writer, NULL, numbers);
    }
    free(numbers);
}

static void write_ranges(struct model_writer *writer, const struct column_facts *facts,
                         size_t count)
{
    bool known = false;
    for (size_t i = 0; i < count; i++)
        known = known || !isnan(facts[i].low);
    if (!known)
        return;
    begin_part(writer, PART_RANGES);
    for (size_t i = 0; i < count; i++)
        put(writer, NULL, (double[]){facts[i].low, facts[i].high});
}

int model_write(const struct model *model, struct sink *out, struct error *err)
{
    struct model_writer writer = {.model = model, .out = out, .err = err};
    begin_part(&writer, PART_COLUMNS);
    for (size_t i = 0; i < model->columns->count; i++) {
        const struct column *column = &model->columns->columns[i];
        const struct column_facts *facts = &model->facts[i];
        put(&writer, column->name,
            (double[]){column->role == ROLE_DIFFERENCE, facts->min, facts->max, facts->importance});
    }
    begin_part(&writer, PART_CLASSES);
    for (size_t i = 0; i < model->classes.count; i++)
        put(&writer, model->classes.items[i], &model->class_rows[i]);
    if (model_has_trees(model))
        write_trees(&writer, model->trees, model->tree_count);
    else if (model->learner == LEARNER_NEIGHBOURS)
        write_neighbourhood(&writer, &model->neighbourhood);
    else
        write_network(&writer, &model->network);
    write_ranges(&writer, model->facts, model->columns->count);
    schema_release(writer.schema);
    return writer.status;
}

struct model_reader {
    struct sink sink;
    struct model *model;
    size_t part; /* NOT_FOUND for one that a later release added */
    unsigned parts_seen;
    size_t name_slot, facts_capacity, tree_capacity;
    size_t scaled_columns, scaling_capacity, weight_capacity;
    size_t axis_capacity, position_capacity, ranged_columns;
    struct binding binding;
    double *numbers; /* of the latest row */
};

static int damaged(const char *what, struct error *err)
{
    return fail(err, "the model is damaged: %s; train it again", what);
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct model_reader *reader = (struct model_reader *)sink;
    if (schema_expect(schema, KIND_MODEL, err) < 0)
        return -1;
    if ((reader->part = text_index(part_names, text_or(schema->part, ""))) == NOT_FOUND)
        return 0;
    bool weights = reader->part == PART_WEIGHTS; /* which have a header for each layer */
    if (!weights && reader->parts_seen >> reader->part)
        return fail(err, "the file holds more than one model; give each with its own -m");
    reader->parts_seen |= 1U << reader->part;
    if (reader->part == PART_COLUMNS)
        recipe_merge(&reader->model->columns->recipe, &schema->recipe);
    reader->name_slot = schema_field(schema, "name");
    size_t leading = weights ? 1 : reader->part == PART_NEIGHBOURS ? AXIS_NUMBERS : 0;
    size_t outputs = leading ? max_size(schema->width, leading + 1) - leading : 0;
    struct names wanted = numbers_of((enum part)reader->part, outputs);
    RESIZE(reader->numbers, wanted.count);
    int status = binding_require(&reader->binding, &wanted, schema, "a model", err);
    names_free(&wanted);
    return status;
}

static bool is_index(double value, size_t count)
{
    return value >= 0 && value < (double)count && value == floor(value);
}

static int take_column(struct model_reader *reader, const char *name, const double *numbers,
                       struct error *err)
{
    struct model *model = reader->model;
    RESERVE(model->facts, reader->facts_capacity, model->columns->count + 1);
    model->facts[model->columns->count] =
        (struct column_facts){numbers[1], numbers[2], numbers[3], NAN, NAN};
    return schema_add(model->columns, text_or(name, ""), TYPE_DOUBLE,
                      numbers[0] == 1 ? ROLE_DIFFERENCE : ROLE_VALUE, err);
}

static int take_class(struct model *model, const char *name, const double *numbers,
                      struct error *err)
{
    size_t number = model->classes.count;
    if (!name || number == MAX_CLASSES || names_add(&model->classes, name) != number)
        return damaged("its classes are not valid", err);
    RESIZE(model->class_rows, number + 1)[number] = numbers[0];
    return 0;
}

static int take_node(struct model_reader *reader, const double *numbers, struct error *err)
{
    struct model *model = reader->model;
    if (numbers[0] == (double)model->tree_count) {
        RESERVE(model->trees, reader->tree_capacity, model->tree_count + 1);
        model->trees[model->tree_count++] = (struct tree){0};
    }
    if (model->tree_count == 0 || numbers[0] != (double)model->tree_count - 1)
        return damaged("its trees are out of order", err);
    struct tree *tree = &model->trees[model->tree_count - 1];
    uint32_t number = tree_add_nodes(tree, 1);
    struct tree_node *node = &tree->nodes[number];
    node->weight = numbers[5];
    if (isnan(numbers[1]))
        return 0;
    if (!is_index(numbers[1], model->columns->count) || !is_index(numbers[4], INT32_MAX) ||
        numbers[4] <= number)
        return damaged("a node leads nowhere", err);
    node->column = (uint32_t)numbers[1];
    node->threshold = numbers[2];
    node->missing_left = numbers[3] == 1;
    node->first = (uint32_t)numbers[4];
    return 0;
}

static int take_share(struct model *model, const double *numbers, struct error *err)
{
    struct tree *tree =
        is_index(numbers[0], model->tree_count) ? &model->trees[(size_t)numbers[0]] : NULL;
    const struct tree_node *node =
        tree && is_index(numbers[1], tree->node_count) ? &tree->nodes[(size_t)numbers[1]] : NULL;
    if (!node || node->column != LEAF || !is_index(numbers[2], model->classes.count) ||
        !isfinite(numbers[3]) || node->share_count == MAX_CLASSES ||
        (node->share_count && node->first + node->share_count != tree->share_count))
        return damaged("a leaf is not valid", err);
    tree_add_share(tree, (uint32_t)numbers[1], (uint32_t)numbers[2], numbers[3]);
    return 0;
}

static int take_scaling(struct model_reader *reader, const double *numbers, struct error *err)
{
    struct scaling *scaling = &reader->model->network.scaling;
    if (reader->scaled_columns == reader->scaling_capacity) {
        RESERVE(scaling->centres, reader->scaling_capacity, reader->scaled_columns + 1);
        RESIZE(scaling->factors, reader->scaling_capacity);
    }
    scaling->centres[reader->scaled_columns] = numbers[0];
    scaling->factors[reader->scaled_columns++] = numbers[1];
    return isfinite(numbers[0]) && isfinite(numbers[1]) ? 0
                                                        : damaged("its scaling is not valid", err);
}

static int take_weights(struct model_reader *reader, const double *numbers, struct error *err)
{
    struct network *network = &reader->model->network;
    size_t outputs = reader->binding.count - 1;
    bool biases = numbers[0] == (double)network->layer_count && network->layer_count < MAX_LAYERS;
    if (biases) {
        network_add_layer(network, 0, outputs);
        reader->weight_capacity = 0;
    }
    if (network->layer_count == 0 || numbers[0] != (double)network->layer_count - 1 ||
        network->layers[network->layer_count - 1].outputs != outputs)
        return damaged("its layers are out of order", err);
    struct layer *layer = &network->layers[network->layer_count - 1];
    layer->inputs += !biases;
    RESERVE(layer->weights, reader->weight_capacity, (layer->inputs + 1) * layer->stride);
    double *row = layer->weights + layer->inputs * layer->stride;
    for (size_t i = 0; i < layer->stride; i++)
        if (!isfinite(row[i] = i < outputs ? numbers[1 + i] : 0))
            return damaged("a weight is not valid", err);
    return 0;
}

static int take_axis(struct model_reader *reader, const double *numbers, struct error *err)
{
    struct neighbourhood *hood = &reader->model->neighbourhood;
    bool valid = numbers[1] > 0 && numbers[2] >= 0;
    for (size_t i = 0; i < reader->binding.count; i++)
        valid = valid && isfinite(numbers[i]);
    hood->rows = reader->binding.count - AXIS_NUMBERS;
    RESERVE(hood->axes, reader->axis_capacity, hood->width + 1);
    RESERVE(hood->positions, reader->position_capacity, (hood->width + 1) * hood->rows);
    memcpy(hood->positions + hood->width * hood->rows, numbers + AXIS_NUMBERS,
           hood->rows * sizeof *numbers);
    hood->axes[hood->width++] = (struct axis){numbers[0], numbers[1], numbers[2], false};
    return valid ? 0 : damaged("its neighbours are not valid", err);
}

static int take_range(struct model_reader *reader, const double *numbers, struct error *err)
{
    if (reader->ranged_columns == reader->model->columns->count)
        return damaged("it has more ranges than columns", err);
    struct column_facts *facts = &reader->model->facts[reader->ranged_columns++];
    facts->low = numbers[0];
    facts->high = numbers[1];
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct model_reader *reader = (struct model_reader *)sink;
    if (reader->part == NOT_FOUND)
        return 0;
    double *numbers = reader->numbers;
    binding_gather(&reader->binding, row->cells, numbers);
    switch (reader->part) {
    case PART_COLUMNS:
        return take_column(reader, row_text(row, reader->name_slot), numbers, err);
    case PART_CLASSES:
        return take_class(reader->model, row_text(row, reader->name_slot), numbers, err);
    case PART_NODES:
        return take_node(reader, numbers, err);
    case PART_SCALING:
        return take_scaling(reader, numbers, err);
    case PART_WEIGHTS:
        return take_weights(reader, numbers, err);
    case PART_NEIGHBOURS:
        return take_axis(reader, numbers, err);
    case PART_RANGES:
        return take_range(reader, numbers, err);
    default:
        return take_share(reader->model, numbers, err);
    }
}

static int check_trees(const struct model *model, struct error *err)
{
    for (const struct tree *tree = model->trees; tree < model->trees + model->tree_count; tree++)
        for (const struct tree_node *node = tree->nodes; node < tree->nodes + tree->node_count;
             node++)
            if (node->column == LEAF ? node->share_count == 0 : node->first + 1 >= tree->node_count)
                return damaged("a node leads nowhere", err);
    return 0;
}

static int check_network(const struct model *model, size_t scaled_columns, struct error *err)
{
    size_t offered = model->columns->count;
    bool fits = scaled_columns == offered;
    for (size_t i = 0; i < model->network.layer_count; i++) {
        fits = fits && model->network.layers[i].inputs == offered;
        offered = model->network.layers[i].outputs;
    }
    return fits && offered == model->classes.count ? 0
                                                   : damaged("its layers do not fit together", err);
}

static int finish_detector(struct model *model, struct error *err)
{
    struct neighbourhood *hood = &model->neighbourhood;
    double rank = recipe_number(&model->columns->recipe, RECIPE_NEIGHBOUR, NAN);
    model->threshold = recipe_number(&model->columns->recipe, RECIPE_THRESHOLD, NAN);
    if (hood->width != model->columns->count || model->classes.count != DETECTOR_CLASSES ||
        !is_index(rank - 1, hood->rows) || !(model->threshold >= 0))
        return damaged("its neighbours do not fit it", err);
    hood->rank = (size_t)rank;
    neighbourhood_find_flat_axes(hood);
    return 0;
}

static int finish(struct model_reader *reader, struct error *err)
{
    struct model *model = reader->model;
    const char *name = text_or(recipe_text(&model->columns->recipe, RECIPE_LEARNER), "");
    size_t learner = text_index(learner_names, name);
    if (same_text(name, "trueexplain"))
        return fail(err, "this is a model of states; apply it with trueexplain predict");
    if (learner == NOT_FOUND)
        return fail(err, "the model's learner is '%s', which this release does not know; upgrade",
                    name);
    model->learner = (enum learner)learner;
    if (model->learner == LEARNER_NEIGHBOURS)
        return finish_detector(model, err);
    if (model->columns->count == 0 || model->classes.count == 0 ||
        (model_has_trees(model) ? model->tree_count : model->network.layer_count) == 0)
        return damaged("a part of it is missing", err);
    if (model->tree_count > 0 && check_trees(model, err) < 0)
        return -1;
    if (!model_has_trees(model))
        return check_network(model, reader->scaled_columns, err);
    model->grove = grove_new(model->trees, model->tree_count);
    return 0;
}

struct model *model_load(const char *path, struct error *err)
{
    static const struct read_options whole = {.must_end_whole = true};
    struct model *model = NEW(struct model, 1);
    model->columns = schema_new(KIND_FEATURES);
    struct model_reader reader = {.sink = {take_header, take_row, NULL, NULL}, .model = model};
    int status = read_file_into(path, &whole, &reader.sink, err);
    binding_free(&reader.binding);
    free(reader.numbers);
    if (status < 0 && err->cause == ERROR_UPSTREAM) {
        struct error cause = *err;
        error_set(err, ERROR_DATA, "%s: holds no model, as its training failed: %s", path,
                  cause.message);
    }
    if (status == 0 && finish(&reader, err) < 0)
        status = fail_at(err, "%s", path);
    if (status == 0)
        return model;
    model_free(model);
    return NULL;
}
