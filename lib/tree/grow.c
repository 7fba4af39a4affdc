#include "tree/grow.h"

#include <string.h>

#include "base/mem.h"

/* A node that is still to be split or made a leaf. */
struct pending {
    uint32_t node;
    size_t first, count, depth;
};

struct grower {
    const struct growth_rules *rules;
    struct splitter *splitter;
    struct crowd crowd;
    uint32_t *columns; /* shuffled as they are drawn */
    struct drawn *spare;
    struct pending *stack;
    size_t stack_capacity;
};

struct grower *grower_new(const struct growth_rules *rules)
{
    struct grower *grower = NEW(struct grower, 1);
    *grower = (struct grower){
        .rules = rules,
        .splitter = splitter_new(rules->criterion, rules->class_weights, rules->class_count,
                                 rules->least_leaf, rules->data->rows),
        .crowd = {.totals = NEW(uint32_t, rules->class_count),
                  .present = NEW(uint16_t, rules->class_count)},
        .columns = NEW(uint32_t, rules->data->width),
        .spare = NEW(struct drawn, rules->data->rows),
    };
    return grower;
}

void grower_free(struct grower *grower)
{
    if (!grower)
        return;
    splitter_free(grower->splitter);
    free(grower->crowd.totals);
    free(grower->crowd.present);
    free(grower->columns);
    free(grower->spare);
    free(grower->stack);
    free(grower);
}

/* Returns the crowd's weight. */
static double gather_crowd(struct grower *grower, const struct drawn *rows, size_t count)
{
    struct crowd *crowd = &grower->crowd;
    memset(crowd->totals, 0, grower->rules->class_count * sizeof *crowd->totals);
    crowd->rows = rows;
    crowd->count = count;
    crowd->present_count = 0;
    for (size_t i = 0; i < count; i++)
        crowd->totals[rows[i].class_id] += rows[i].times;
    double weight = 0;
    for (size_t class_id = 0; class_id < grower->rules->class_count; class_id++) {
        if (crowd->totals[class_id])
            crowd->present[crowd->present_count++] = (uint16_t)class_id;
        weight += crowd->totals[class_id] * grower->rules->class_weights[class_id];
    }
    return weight;
}

/* Draws more columns than asked for only while none of them can part the rows. */
static bool find_split(struct grower *grower, struct rng *rng, struct split *best)
{
    const struct binned *data = grower->rules->data;
    *best = (struct split){.merit = -INFINITY};
    for (size_t tried = 0;
         tried < data->width && (tried < grower->rules->columns_per_split || isinf(best->merit));
         tried++) {
        uint32_t column = draw_column(grower->columns, tried, data->width, rng);
        splitter_try(grower->splitter, &grower->crowd, binned_column(data, column), column, best);
    }
    return isfinite(best->merit);
}

/* Keeps each side in the order of the rows, so that a column is read forwards. */
static size_t partition(struct grower *grower, const struct tree_node *node, struct drawn *rows,
                        size_t count)
{
    const uint8_t *codes = binned_column(grower->rules->data, node->column);
    size_t left = 0, right = 0;
    for (size_t i = 0; i < count; i++) {
        struct drawn row = rows[i];
        bool is_left = code_goes_left(node, codes[row.row]);
        rows[left] = grower->spare[right] = row;
        left += is_left;
        right += !is_left;
    }
    memcpy(rows + left, grower->spare, right * sizeof *rows);
    return left;
}

static void make_leaf(const struct grower *grower, struct tree *tree, uint32_t node)
{
    const struct crowd *crowd = &grower->crowd;
    for (size_t i = 0; i < crowd->present_count; i++) {
        uint16_t class_id = crowd->present[i];
        tree_add_share(tree, node, class_id,
                       crowd->totals[class_id] * grower->rules->class_weights[class_id] /
                           tree->nodes[node].weight);
    }
}

struct gain *grow_tree(struct grower *grower, struct drawn *sample, size_t count, struct rng *rng,
                       struct tree *tree)
{
    const struct growth_rules *rules = grower->rules;
    struct gain *gains = NEW(struct gain, 2 * count);
    for (size_t i = 0; i < rules->data->width; i++)
        grower->columns[i] = (uint32_t)i;
    RESERVE(grower->stack, grower->stack_capacity, 1);
    grower->stack[0] = (struct pending){tree_add_nodes(tree, 1), 0, count, 0};
    for (size_t waiting = 1; waiting > 0;) {
        struct pending at = grower->stack[--waiting];
        struct split split;
        tree->nodes[at.node].weight = gather_crowd(grower, sample + at.first, at.count);
        if (grower->crowd.present_count < 2 || at.depth >= rules->max_depth ||
            !find_split(grower, rng, &split)) {
            make_leaf(grower, tree, at.node);
            continue;
        }
        gains[at.node] = (struct gain){
            split.column, split.merit - splitter_merit(grower->splitter, &grower->crowd)};
        struct tree_node *node = cut_node(tree, at.node, rules->data, &split);
        uint32_t children = node->first;
        size_t left = partition(grower, node, sample + at.first, at.count);
        settle_missing(node, &split, left, at.count);
        RESERVE(grower->stack, grower->stack_capacity, waiting + 2);
        grower->stack[waiting++] =
            (struct pending){children + 1, at.first + left, at.count - left, at.depth + 1};
        grower->stack[waiting++] = (struct pending){children, at.first, left, at.depth + 1};
    }
    return RESIZE(gains, tree->node_count);
}

const struct tree_node *binned_leaf(const struct tree *tree, const struct binned *data, size_t row)
{
    const struct tree_node *node = tree->nodes;
    while (node->column != LEAF)
        node = &tree->nodes[node->first +
                            !code_goes_left(node, binned_column(data, node->column)[row])];
    return node;
}
