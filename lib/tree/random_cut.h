/* The splits of extremely randomized trees (Geurts, Ernst and Wehenkel, 2006): each column offers
 * one threshold, drawn evenly between its least and greatest value at the node. */
#pragma once

#include "tree/split.h"

/* The least and greatest training value in a bin. */
struct extent {
    double low, high;
};

typedef struct extent column_extents[BIN_COUNT];

/* Returns one for each column. The caller frees them. */
column_extents *extents_measure(const struct binned *binned, const struct matrix *matrix,
                                unsigned threads);

struct random_cutter;

struct random_cutter *random_cutter_new(const struct binned *data, column_extents *extents,
                                        struct cutter *judge, size_t class_count);
void random_cutter_free(struct random_cutter *cutter);

/* Replaces `best` if the column offers better. */
void random_cutter_try(struct random_cutter *cutter, const struct crowd *crowd, uint32_t column,
                       struct rng *rng, struct split *best);
/* Gives the node of the latest `best` the threshold that was drawn, in place of a bin's edge. */
void random_cutter_place(const struct random_cutter *cutter, const struct split *best,
                         struct tree_node *node);
