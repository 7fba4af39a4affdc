/* Reads what a model, or each member of a committee, thinks of a row. */
#pragma once

#include "frame/row.h"

/* Zeroed means not bound yet. */
struct opinion {
    struct schema *schema;
    struct names classes;
    size_t members; /* 0 for a single model */
    /* A run of classes for the consensus, then one for each member. */
    const struct column **columns; /* NULL for a class that a member does not know */
    double *probabilities;
    bool gives_consensus;
};

MUST_CHECK int opinion_bind(struct opinion *opinion, const struct schema *schema,
                            struct error *err);
/* Fails unless each model's numbers are probabilities that add up to 1, give or take rounding. */
MUST_CHECK int opinion_read(struct opinion *opinion, const struct row *row, struct error *err);
void opinion_free(struct opinion *opinion);

/* Members count from 1, and 0 is their consensus. */
static inline double *opinion_of(const struct opinion *opinion, size_t member)
{
    return opinion->probabilities + member * opinion->classes.count;
}

/* The class that a column p_CLASS or pN_CLASS is about, and N; or NULL. */
const char *probability_class(const struct column *column, size_t *member);
