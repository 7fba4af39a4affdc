#include "learner/trueexplain/belief_table.h"

#include <math.h>

#include "base/mem.h"
#include "learner/trueexplain/gaussian.h"
#include "learner/trueexplain/spells.h"

static const double beta = 0.5; /* TrueSkill's deviation of the noise that one state adds */
/* A term counts as usual if more than this share of the normal rows have it. */
static const double usual_share = 0.75;

/* What the usual states of all services have between them. It is small, so that a service's weight
 * says what its own state means, and does not make up for a drifting sum of the others. */
static const double usual_variance = 0.05;

static bool is_usual(const struct belief_params *params, uint32_t state_term)
{
    return params->vocabulary->terms[state_term].second == params->usual_state;
}

/* Shared weights are set by blame, so the games do not move them. */
static double spell_prior_variance(const struct belief_table *table,
                                   const struct belief_params *params, uint32_t number)
{
    const struct term *term = &params->vocabulary->terms[number];
    double services = (double)params->vocabulary->service_names.count;
    double usual = table->base ? 0 : usual_variance / services;
    if (term->kind == TERM_SHARED)
        return 0;
    if (term->kind == TERM_STATE && is_usual(params, number))
        return usual;
    if (term->kind == TERM_PAIR &&
        (is_usual(params, term->first) || is_usual(params, term->second)))
        return usual / services;
    return params->deviation * params->deviation;
}

/* A node's table has variance 0, and so learns nothing, for shared and usual terms. Otherwise a
 * long healthy past would lower all their means, and hide the node's first fault. */
static double prior_variance(const struct belief_table *table, const struct belief_params *params,
                             size_t term)
{
    if (params->by_spells)
        return spell_prior_variance(table, params, (uint32_t)term);
    bool shared = params->vocabulary->terms[term].kind == TERM_SHARED;
    if (!table->base)
        return shared ? 1 : params->deviation * params->deviation;
    const struct term_counts *counts = &table->base->counts[term];
    return shared || counts->rows - counts->faults > usual_share * params->normal_rows ? 0 : 1;
}

static void grow(struct belief_table *table, const struct belief_params *params)
{
    size_t terms = params->vocabulary->count;
    RESERVE(table->counts, table->capacity, terms);
    for (size_t term = table->term_count; term < terms; term++)
        table->counts[term] = (struct term_counts){0};
    RESIZE(table->by_class, params->classes);
    for (size_t k = 0; k < params->classes; k++) {
        bool is_new = k >= table->class_count;
        table->by_class[k] =
            mem_resize(is_new ? NULL : table->by_class[k], table->capacity, sizeof(struct belief));
        for (size_t term = is_new ? 0 : table->term_count; term < terms; term++)
            table->by_class[k][term] = (struct belief){0, prior_variance(table, params, term)};
    }
    table->class_count = params->classes;
    table->term_count = terms;
}

void belief_table_extend(struct belief_table *table, const struct belief_params *params)
{
    if (table->term_count == params->vocabulary->count && table->class_count == params->classes)
        return;
    if (table->base)
        belief_table_extend((struct belief_table *)table->base, params);
    grow(table, params);
}

void belief_table_reset(struct belief_table *table, const struct belief_params *params)
{
    for (size_t k = 0; k < table->class_count; k++)
        for (size_t term = 0; term < table->term_count; term++)
            table->by_class[k][term] = (struct belief){0, prior_variance(table, params, term)};
}

void belief_table_free(struct belief_table *table)
{
    for (size_t k = 0; k < table->class_count; k++)
        free(table->by_class[k]);
    free(table->by_class);
    free(table->counts);
}

void belief_table_count(struct belief_table *table, const struct belief_params *params,
                        const struct example *example)
{
    double fault = example->class_id != params->normal;
    for (size_t i = 0; i < example->count; i++) {
        table->counts[example->terms[i]].rows++;
        table->counts[example->terms[i]].faults += fault;
    }
}

struct belief belief_table_get(const struct belief_table *table, const struct belief_params *params,
                               size_t class_id, uint32_t term)
{
    struct belief sum = {0};
    for (; table && class_has_beliefs(params, class_id); table = table->base) {
        sum.mean += table->by_class[class_id][term].mean;
        sum.variance += table->by_class[class_id][term].variance;
    }
    return sum;
}

/* In a model of spells a shared weight counts for each service in its state, and not once a row, so
 * that a harmless CRITICAL cannot cancel another service's. Returns what that adds. */
static double repeated_shared_weights(const struct belief *beliefs, const struct term *terms,
                                      const struct example *example)
{
    double sum = 0;
    for (size_t i = 0; i < example->states; i++)
        sum += beliefs[terms[example->terms[i]].shared].mean;
    for (size_t i = example->states; i < example->count; i++)
        if (terms[example->terms[i]].kind == TERM_SHARED)
            sum -= beliefs[example->terms[i]].mean;
    return sum;
}

static struct belief class_score(const struct belief_table *table,
                                 const struct belief_params *params, const struct example *example,
                                 size_t class_id)
{
    struct belief sum = {0};
    if (params->by_spells && class_id != params->normal) {
        const struct belief *fleet = (table->base ? table->base : table)->by_class[class_id];
        sum.mean =
            repeated_shared_weights(fleet, params->vocabulary->terms, example) - SPELL_THRESHOLD;
    }
    for (; table && class_has_beliefs(params, class_id); table = table->base) {
        const struct belief *beliefs = table->by_class[class_id];
        for (size_t i = 0; i < example->count; i++) {
            sum.mean += beliefs[example->terms[i]].mean;
            sum.variance += beliefs[example->terms[i]].variance;
        }
    }
    return sum;
}

/* Returns the distribution of the difference of two scores. In the paper each state adds noise to
 * both. A spell adds it once, or a few of them could never outweigh thirty services that are OK. */
static struct belief score_difference(struct belief score, struct belief other,
                                      const struct belief_params *params,
                                      const struct example *example)
{
    double sources = params->by_spells ? 1 : example->states;
    return (struct belief){score.mean - other.mean,
                           score.variance + other.variance + 2 * sources * beta * beta};
}

static double standardised(struct belief belief)
{
    return belief.variance > 0 ? belief.mean / sqrt(belief.variance) : 0;
}

/* Returns how far the score of `class_id` is expected to exceed that of `other`, in standard
 * deviations. */
static double belief_table_margin(const struct belief_table *table,
                                  const struct belief_params *params, const struct example *example,
                                  size_t class_id, size_t other)
{
    return standardised(score_difference(class_score(table, params, example, class_id),
                                         class_score(table, params, example, other), params,
                                         example));
}

static void update_terms(struct belief *beliefs, const struct example *example, double step,
                         double shrink)
{
    for (size_t i = 0; i < example->count; i++) {
        struct belief *belief = &beliefs[example->terms[i]];
        belief->mean += belief->variance * step;
        belief->variance *= 1 - belief->variance * shrink;
    }
}

/* Moves the precision of each of the example's terms a step back towards its prior. */
static void forget(struct belief_table *table, const struct belief_params *params,
                   const struct example *example)
{
    double lost = 1 / params->forget;
    for (size_t i = 0; i < example->count; i++) {
        double prior = prior_variance(table, params, example->terms[i]);
        for (size_t k = 0; k < params->classes && prior > 0; k++) {
            double *variance = &table->by_class[k][example->terms[i]].variance;
            if (*variance > 0 && class_has_beliefs(params, k))
                *variance = 1 / ((1 - lost) / *variance + lost / prior);
        }
    }
}

/* A row brings its part of a spell. An upset counts as one of a standard deviation at most, or a
 * reboot that nobody drained for would clear every service that it took down. */
static struct update_factors factors_for(const struct belief_params *params, double margin)
{
    if (!params->by_spells)
        return gaussian_update_factors(margin);
    struct update_factors whole = gaussian_update_factors(fmax(margin, -1));
    return (struct update_factors){.v = whole.v / SPELL_ROWS, .w = whole.w / SPELL_ROWS};
}

void belief_table_update(struct belief_table *table, const struct belief_params *params,
                         const struct example *example)
{
    if (params->forget > 0)
        forget(table, params, example);
    for (size_t other = 0; other < params->classes && example->states; other++) {
        if (other == example->class_id)
            continue;
        struct belief expected =
            score_difference(class_score(table, params, example, example->class_id),
                             class_score(table, params, example, other), params, example);
        double c = sqrt(expected.variance);
        struct update_factors factors = factors_for(params, expected.mean / c);
        double step = factors.v / c, shrink = factors.w / expected.variance;
        if (class_has_beliefs(params, example->class_id))
            update_terms(table->by_class[example->class_id], example, step, shrink);
        if (class_has_beliefs(params, other))
            update_terms(table->by_class[other], example, -step, shrink);
    }
}

size_t belief_table_predict(const struct belief_table *table, const struct belief_params *params,
                            const struct example *example, double *probabilities)
{
    size_t best = params->normal;
    if (params->classes == 2) {
        double margin = belief_table_margin(table, params, example, !best, best);
        probabilities[!best] = gaussian_cdf(margin);
        probabilities[best] = gaussian_cdf(-margin);
        return margin > 0 ? !best : best;
    }
    struct belief best_score = class_score(table, params, example, best);
    for (size_t k = 0; k < params->classes; k++) {
        struct belief score = class_score(table, params, example, k);
        if (score.mean > best_score.mean) {
            best_score = score;
            best = k;
        }
    }
    /* A class's probability is proportional to its odds of outscoring the best class. */
    double total = 0;
    for (size_t k = 0; k < params->classes; k++) {
        double margin = standardised(
            score_difference(class_score(table, params, example, k), best_score, params, example));
        total += probabilities[k] = exp(gaussian_log_odds(margin));
    }
    for (size_t k = 0; k < params->classes; k++)
        probabilities[k] /= total;
    return best;
}
