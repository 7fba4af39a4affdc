/* Which way a row goes cannot be predicted, and each step waits for memory. So several rows walk a
 * tree abreast, with no branch, and those that reach a leaf mark time there. */
#include "tree/grove.h"

#include "base/mem.h"

enum { ABREAST = 8 };

/* A step's place is its distance in bytes from the first split. Leaves lie before that. */
struct step {
    union {
        double threshold;
        double amount; /* of a leaf's first share */
    };
    uint32_t column;
    int32_t next[3]; /* for a value up to the threshold, one above it, and NaN */
    uint16_t class_id, other_count;
    uint32_t first_other; /* of a leaf's further shares */
};

struct grove {
    struct step *memory, *steps;
    struct share *others;
    int32_t *roots;
    size_t tree_count;
    int32_t split_count, leaf_count;
    uint32_t other_count;
};

static inline struct step *step_at(struct step *steps, ptrdiff_t place)
{
    return (struct step *)((char *)steps + place);
}

static int32_t pack_leaf(struct grove *grove, const struct share *shares, uint32_t count)
{
    int32_t own = -++grove->leaf_count * (int32_t)sizeof(struct step);
    *step_at(grove->steps, own) = (struct step){.amount = shares->amount,
                                                .next = {own, own, own},
                                                .class_id = (uint16_t)shares->class_id,
                                                .other_count = (uint16_t)(count - 1),
                                                .first_other = grove->other_count};
    for (uint32_t i = 1; i < count; i++)
        grove->others[grove->other_count++] = shares[i];
    return own;
}

/* Returns the root's place. Children come after their parent, so it goes backwards. */
static int32_t pack_tree(struct grove *grove, const struct tree *tree)
{
    int32_t *places = NEW(int32_t, tree->node_count);
    for (size_t i = tree->node_count; i-- > 0;) {
        const struct tree_node *node = &tree->nodes[i];
        if (node->column == LEAF) {
            places[i] = pack_leaf(grove, tree->shares + node->first, node->share_count);
            continue;
        }
        int32_t left = places[node->first], right = places[node->first + 1];
        places[i] = grove->split_count * (int32_t)sizeof(struct step);
        grove->steps[grove->split_count++] =
            (struct step){.threshold = node->threshold,
                          .column = node->column,
                          .next = {left, right, node->missing_left ? left : right}};
    }
    int32_t root = places[0];
    free(places);
    return root;
}

struct grove *grove_new(const struct tree *trees, size_t count)
{
    size_t nodes = 0, leaves = 0, shares = 0;
    for (const struct tree *tree = trees; tree < trees + count; tree++) {
        nodes += tree->node_count;
        shares += tree->share_count;
        for (size_t i = 0; i < tree->node_count; i++)
            leaves += tree->nodes[i].column == LEAF;
    }
    if (leaves > INT32_MAX / sizeof(struct step) ||
        nodes - leaves > INT32_MAX / sizeof(struct step) || shares > INT32_MAX)
        mem_exhausted();
    struct grove *grove = NEW(struct grove, 1);
    grove->memory = mem_aligned(nodes, sizeof(struct step));
    grove->steps = grove->memory + leaves;
    grove->others = NEW(struct share, shares - leaves);
    grove->roots = NEW(int32_t, count);
    grove->tree_count = count;
    for (size_t i = 0; i < count; i++)
        grove->roots[i] = pack_tree(grove, &trees[i]);
    return grove;
}

void grove_free(struct grove *grove)
{
    if (!grove)
        return;
    free(grove->memory);
    free(grove->others);
    free(grove->roots);
    free(grove);
}

static inline ptrdiff_t take_step(const struct step *step, const union cell *row)
{
    double value = row[step->column].real;
    size_t way = isgreater(value, step->threshold);
    if (__builtin_expect(isunordered(value, step->threshold), 0))
        return step->next[2];
    return step->next[way];
}

static inline void add_shares(const struct grove *grove, const struct step *leaf, double *sums)
{
    sums[leaf->class_id] += leaf->amount;
    if (__builtin_expect(leaf->other_count == 0, 1))
        return;
    for (size_t i = leaf->first_other; i < leaf->first_other + leaf->other_count; i++)
        sums[grove->others[i].class_id] += grove->others[i].amount;
}

static void walk_abreast(const struct grove *grove, const union cell *const rows[ABREAST],
                         double *sums, size_t class_count)
{
    struct step *steps = grove->steps;
    for (size_t tree = 0; tree < grove->tree_count; tree++) {
        ptrdiff_t places[ABREAST], all;
#pragma GCC unroll 8
        for (size_t i = 0; i < ABREAST; i++)
            places[i] = grove->roots[tree];
        do {
            all = -1;
#pragma GCC unroll 8
            for (size_t i = 0; i < ABREAST; i++)
                all &= places[i] = take_step(step_at(steps, places[i]), rows[i]);
        } while (all >= 0);
#pragma GCC unroll 8
        for (size_t i = 0; i < ABREAST; i++)
            add_shares(grove, step_at(steps, places[i]), sums + i * class_count);
    }
}

static void walk_alone(const struct grove *grove, const union cell *row, double *sums)
{
    for (size_t tree = 0; tree < grove->tree_count; tree++) {
        ptrdiff_t place = grove->roots[tree];
        while (place >= 0)
            place = take_step(step_at(grove->steps, place), row);
        add_shares(grove, step_at(grove->steps, place), sums);
    }
}

void grove_add_votes(const struct grove *grove, const union cell *const *rows, size_t count,
                     double *sums, size_t class_count)
{
    size_t row = 0;
    for (; row + ABREAST <= count; row += ABREAST)
        walk_abreast(grove, rows + row, sums + row * class_count, class_count);
    for (; row < count; row++)
        walk_alone(grove, rows[row], sums + row * class_count);
}
