/* Trains a random forest. */
#pragma once

#include "learn/model.h"
#include "tree/split.h"

struct forest_options {
    size_t trees, max_depth, least_leaf, seed;
    size_t columns_per_split;
    enum criterion criterion;
    bool balanced;     /* weigh each class by the inverse of its size */
    bool no_bootstrap; /* give every tree every row */
};

#define RECIPE_OOB_ACCURACY "oob_accuracy"
#define RECIPE_OOB_MACRO_F1 "oob_macro_f1"

/* The recipe gets the settings, and the out-of-bag scores if any row was ever out of the bag. */
struct model *forest_train(const struct dataset *data, const struct forest_options *options,
                           unsigned threads);
