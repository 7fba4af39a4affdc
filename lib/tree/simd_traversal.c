#include "tree/simd_traversal.h"

#include <string.h>

#include "base/mem.h"

enum { MAX_SPLITS = 1 << 16, MAX_SPLITS_PER_TREE = 160 };

struct pending_test {
    struct split_test test; /* its column indexes the row until it has a group */
    bool missing_left;
};

static int compare_columns(const void *a, const void *b)
{
    uint32_t first = ((const struct pending_test *)a)->test.column,
             second = ((const struct pending_test *)b)->test.column;
    return ORDER(first, second);
}

static float float_at_most(double value)
{
    float nearest = (float)value;
    return nearest > value ? nextafterf(nearest, -INFINITY) : nearest;
}

/* Returns the root's slot. It adds the nodes backwards, as children follow their parent. */
static uint32_t add_tree(struct simd_traversal *traversal, const struct tree *tree,
                         struct pending_test *pending)
{
    uint32_t *slots = NEW(uint32_t, tree->node_count), leaves = 0;
    for (size_t i = tree->node_count; i-- > 0;) {
        const struct tree_node *node = &tree->nodes[i];
        if (node->column == LEAF) {
            slots[i] = leaves++;
            continue;
        }
        size_t split = traversal->split_count++;
        slots[i] = (uint32_t)(TRAVERSAL_LEAVES + split);
        traversal->children[split] =
            (struct child_slots){slots[node->first], slots[node->first + 1]};
        pending[split] = (struct pending_test){
            {node->threshold, float_at_most(node->threshold), node->column, slots[i]},
            node->missing_left};
    }
    uint32_t root = slots[0];
    free(slots);
    return root;
}

/* Adds the tests from `first` on, as far as their columns fit. Returns where it stopped. */
static size_t fill_group(struct simd_traversal *traversal, struct column_group *group,
                         struct pending_test *pending, size_t first, uint32_t last_quad)
{
    size_t end = first;
    for (uint32_t quad = 0; end < traversal->split_count; end++) {
        uint32_t *column = &pending[end].test.column;
        if (end == first || *column >= quad + QUAD) {
            if (group->quad_count == GROUP_QUADS)
                break;
            quad = group->quads[group->quad_count++] = *column < last_quad ? *column : last_quad;
        }
        *column = (group->quad_count - 1) * QUAD + *column - quad;
    }
    size_t next = first;
    for (int way = 0; way < 2; way++) {
        for (size_t i = first; i < end; i++)
            if (pending[i].missing_left == (way == 0))
                traversal->tests[next++] = pending[i].test;
        group->ends[way] = (uint32_t)next;
    }
    return end;
}

struct simd_traversal *simd_traversal_new(const struct tree *trees, size_t count)
{
    size_t splits = 0, width = 0;
    for (const struct tree *tree = trees; tree < trees + count; tree++) {
        size_t leaves = 0;
        for (const struct tree_node *node = tree->nodes; node < tree->nodes + tree->node_count;
             node++) {
            leaves += node->column == LEAF;
            width = node->column == LEAF ? width : max_size(width, node->column + 1);
        }
        if (leaves > TRAVERSAL_LEAVES)
            return NULL;
        splits += tree->node_count - leaves;
    }
    if (width < QUAD || splits > min_size(MAX_SPLITS, count * MAX_SPLITS_PER_TREE))
        return NULL;
    struct simd_traversal *traversal = NEW(struct simd_traversal, 1);
    *traversal =
        (struct simd_traversal){.groups = NEW(struct column_group, splits / GROUP_QUADS + 1),
                                .tests = NEW(struct split_test, splits),
                                .children = NEW(struct child_slots, splits),
                                .roots = NEW(uint32_t, count)};
    struct pending_test *pending = NEW(struct pending_test, splits);
    for (size_t i = 0; i < count; i++)
        traversal->roots[i] = add_tree(traversal, &trees[i], pending);
    qsort(pending, splits, sizeof *pending, compare_columns);
    for (size_t done = 0; done < splits;)
        done = fill_group(traversal, &traversal->groups[traversal->group_count++], pending, done,
                          (uint32_t)(width - QUAD));
    free(pending);
    return traversal;
}

void simd_traversal_free(struct simd_traversal *traversal)
{
    if (!traversal)
        return;
    free(traversal->groups);
    free(traversal->tests);
    free(traversal->children);
    free(traversal->roots);
    free(traversal);
}

struct slot *simd_traversal_slots(const struct simd_traversal *traversal)
{
    struct slot *slots = mem_aligned(TRAVERSAL_LEAVES + traversal->split_count, sizeof *slots);
    for (int i = 0; i < TRAVERSAL_LEAVES; i++)
        memset(&slots[i], i, sizeof *slots);
    return slots;
}
