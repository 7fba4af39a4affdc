/* The Gaussian beliefs of the whole fleet or of one node, and the TrueSkill rule that updates them.
 *
 * There is a belief for each class and term, and a class's score for an example is the sum of its
 * beliefs about the example's terms. In TrueSkill's words, a belief is a player's skill, a class is
 * a team, and an example is a game that its true class wins. */
#pragma once

#include "learner/trueexplain/example.h"
#include "learner/trueexplain/vocabulary.h"

struct belief {
    double mean, variance;
};

/* How many training rows had a term, and how many of those were faults. */
struct term_counts {
    double rows, faults;
    double blamed; /* the rows of faults that a shared term was blamed for */
};

/* In a model of spells, the weights of a row must add up to more than this for a fault. */
#define SPELL_THRESHOLD 2.0

/* What a table needs to know of its model. */
struct belief_params {
    const struct vocabulary *vocabulary;
    size_t classes, normal;
    double deviation; /* the prior deviation of a service's state or of a pair */
    double forget;    /* how many rows a belief rests on; 0 for all */
    double normal_rows;
    bool by_spells;
    size_t usual_state; /* its number in the vocabulary, if the model is one of spells */
};

/* The caller sets `base` and zeroes the rest. */
struct belief_table {
    /* The fleet's table, if this one holds only a node's differences from it; else NULL. */
    const struct belief_table *base;
    struct belief **by_class;   /* indexed by class, and then by term */
    struct term_counts *counts; /* indexed by term */
    size_t class_count, term_count, capacity;
};

/* Adds prior beliefs for any new terms and classes, in the base too. The functions below require a
 * table that is extended to the whole vocabulary. */
void belief_table_extend(struct belief_table *table, const struct belief_params *params);
/* Sets every belief back to its prior, and keeps the counts. */
void belief_table_reset(struct belief_table *table, const struct belief_params *params);
void belief_table_free(struct belief_table *table);

/* With two classes, the normal one has no beliefs and always scores 0, as in the paper. */
static inline bool class_has_beliefs(const struct belief_params *params, size_t class_id)
{
    return params->classes > 2 || class_id != params->normal;
}

/* Adds the example to the counts of its terms. */
void belief_table_count(struct belief_table *table, const struct belief_params *params,
                        const struct example *example);
/* Updates the beliefs towards the example's class, against each other class in turn. The base does
 * not change. */
void belief_table_update(struct belief_table *table, const struct belief_params *params,
                         const struct example *example);

/* Returns the belief about a term, with the base's added. */
struct belief belief_table_get(const struct belief_table *table, const struct belief_params *params,
                               size_t class_id, uint32_t term);
/* Sets the probability of each class, and returns the most likely class. */
size_t belief_table_predict(const struct belief_table *table, const struct belief_params *params,
                            const struct example *example, double *probabilities);
