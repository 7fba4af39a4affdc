#include "tree/grow.h"

#include <string.h>

#include "base/mem.h"
#include "tree/screen.h"

/* A node that is still to be split or made a leaf. */
struct pending {
    uint32_t node;
    size_t first, count, depth;
};

struct grower {
    const struct growth_rules *rules;
    struct cutter *cutter;
    struct random_cutter *random_cutter; /* or NULL */
    struct screen screen;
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
        .cutter = cutter_new(rules->criterion, rules->class_weights, rules->class_count,
                             rules->least_leaf, rules->data->rows),
        .crowd = {.totals = NEW(uint32_t, rules->class_count),
                  .present = NEW(uint16_t, rules->class_count),
                  .ends = NEW(uint32_t, rules->class_count)},
        .screen = screen_new(rules->criterion, rules->class_weights, rules->class_count,
                             rules->least_leaf),
        .columns = NEW(uint32_t, rules->data->width),
        .spare = NEW(struct drawn, rules->data->rows),
    };
    if (rules->extents)
        grower->random_cutter =
            random_cutter_new(rules->data, rules->extents, grower->cutter, rules->class_count);
    return grower;
}

void grower_free(struct grower *grower)
{
    if (!grower)
        return;
    cutter_free(grower->cutter);
    random_cutter_free(grower->random_cutter);
    free(grower->crowd.totals);
    free(grower->crowd.present);
    free(grower->crowd.ends);
    screen_free(&grower->screen);
    free(grower->columns);
    free(grower->spare);
    free(grower->stack);
    free(grower);
}

/* Returns the crowd's weight. */
static double gather_crowd(struct grower *grower, const struct drawn *rows, size_t count)
{
    struct crowd *crowd = &grower->crowd;
    crowd->rows = rows;
    crowd->count = count;
    crowd->present_count = 0;
    double weight = 0;
    for (size_t i = 0; i < count;) {
        uint16_t class_id = rows[i].class_id;
        uint32_t draws = 0;
        for (; i < count && rows[i].class_id == class_id; i++)
            draws += rows[i].times;
        crowd->totals[class_id] = draws;
        crowd->ends[crowd->present_count] = (uint32_t)i;
        crowd->present[crowd->present_count++] = class_id;
        weight += draws * grower->rules->class_weights[class_id];
    }
    return weight;
}

/* Draws the columns from `first` up to `end`, and finds the split in the most promising. */
static void try_columns(struct grower *grower, size_t first, size_t end, struct rng *rng,
                        struct split *best)
{
    const struct binned *data = grower->rules->data;
    for (size_t i = first; i < end; i++)
        draw_column(grower->columns, i, data->width, rng);
    if (grower->random_cutter) {
        for (size_t i = first; i < end; i++)
            random_cutter_try(grower->random_cutter, &grower->crowd, grower->columns[i], rng, best);
        return;
    }
    float best_merit = -INFINITY, merits[SHEAF];
    uint32_t column = 0;
    for (size_t i = first; i < end; i += SHEAF) {
        struct sheaf sheaf = sheaf_of(data, grower->columns + i, end - i);
        BEST_BUILD(screen_sheaf)(&grower->screen, &grower->crowd, &sheaf, merits);
        for (size_t lane = 0; lane < min_size(SHEAF, end - i); lane++) {
            column = merits[lane] > best_merit ? grower->columns[i + lane] : column;
            best_merit = merits[lane] > best_merit ? merits[lane] : best_merit;
        }
    }
    if (best_merit > -INFINITY)
        cutter_try(grower->cutter, &grower->crowd, binned_column(data, column), column, best);
}

/* Draws more columns than asked for only while none of them can part the rows. */
static bool find_split(struct grower *grower, struct rng *rng, struct split *best)
{
    size_t width = grower->rules->data->width, step = grower->rules->columns_per_split;
    *best = (struct split){.merit = -INFINITY};
    for (size_t tried = 0; tried < width && isinf(best->merit); tried += step)
        try_columns(grower, tried, min_size(tried + step, width), rng, best);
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
        gains[at.node] =
            (struct gain){split.column, split.merit - cutter_merit(grower->cutter, &grower->crowd)};
        struct tree_node *node = cut_node(tree, at.node, rules->data, &split);
        if (grower->random_cutter)
            random_cutter_place(grower->random_cutter, &split, node);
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
