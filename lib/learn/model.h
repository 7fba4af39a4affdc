/* A trained classifier, with all that it takes to make its input again. */
#pragma once

#include "learn/dataset.h"
#include "tree/tree.h"

#define RECIPE_LEARNER "learner"

struct column_facts {
    double min, max;   /* of the finite training values */
    double importance; /* sums to 1 over the columns */
};

struct model {
    struct schema *columns; /* the features it reads, with the recipe */
    struct column_facts *facts;
    struct names classes;
    double *class_rows; /* training rows of each */
    struct tree *trees;
    size_t tree_count;
};

/* With the columns and classes of the data, and nothing learnt yet. */
struct model *model_new(const struct dataset *data, const char *learner);
void model_free(struct model *model);

/* Gives each row a probability for each class. */
void model_predict(const struct model *model, const double *rows, size_t count,
                   double *probabilities);

/* The first of the largest. */
size_t likeliest(const double *probabilities, size_t count);
