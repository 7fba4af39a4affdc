/* tsfresh's features of the series as a text of symbols: bins, orderings and leading digits. */
#include <stdio.h>

#include "base/mem.h"
#include "base/sort.h"
#include "feature/kernel/families.h"
#include "feature/kernel/histogram.h"
#include "feature/kernel/moments.h"
#include "feature/kernel/order.h"

enum { MAX_DIMENSION = 13, SMALL_TRIE = 1 << 13 };

KERNEL(binned_entropy)
{
    return histogram_entropy(s, series_sorted(s)->values, s->n, arguments[0]);
}

static void *make_empty_tries(size_t n, double unused)
{
    (void)n, (void)unused;
    return NEW(uint16_t, LANES * SMALL_TRIE);
}

/* The phrases form a trie, with a slot for each node and symbol. The lanes take turns, so that the
 * wait for one's slot is spent on the others. The slots are left empty again. */
static vec count_phrases_directly(struct lanes *s, bits *symbols, size_t alphabet)
{
    uint16_t *slots = (uint16_t *)constants_for(s, make_empty_tries, 0);
    size_t nodes[LANES] = {0}, counts[LANES] = {0};
    for (size_t i = 0; i < s->n; i++) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t at = (nodes[lane] + LANE(symbols[i], lane)) * LANES + lane, child = slots[at];
            size_t is_new = child == 0;
            counts[lane] += alphabet & -is_new;
            slots[at] = (uint16_t)(child | (counts[lane] & -is_new));
            nodes[lane] = child;
            LANE(symbols[i], lane) = at;
        }
    }
    vec phrases = {0};
    for (size_t lane = 0; lane < LANES; lane++)
        LANE(phrases, lane) = (double)counts[lane];
    for (size_t i = 0; i < s->n; i++)
        for (size_t lane = 0; lane < LANES; lane++)
            slots[LANE(symbols[i], lane)] = 0;
    return phrases / (double)alphabet;
}

/* The same trie in a hash table, where a node is the slot of the edge that leads to it. */
static vec count_phrases_by_hash(struct lanes *s, bits *symbols)
{
    unsigned size_bits = 65 - (unsigned)__builtin_clzll(s->n);
    size_t size = (size_t)1 << size_bits;
    uint64_t *edges = arena_take(&s->scratch, size * sizeof *edges);
    vec phrases = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        memset(edges, 0, size * sizeof *edges);
        uint64_t node = 0;
        for (size_t i = 0; i < s->n; i++) {
            uint64_t edge = node << 32 | (LANE(symbols[i], lane) + 1),
                     at = edge * 0x9e3779b97f4a7c15U >> (64 - size_bits);
            while (edges[at] && edges[at] != edge)
                at = (at + 1) & (size - 1);
            node = edges[at] ? at + 1 : 0;
            LANE(phrases, lane) += !edges[at];
            edges[at] = edge;
        }
    }
    return phrases;
}

KERNEL(lempel_ziv)
{
    size_t alphabet = (size_t)arguments[0];
    struct bins bins = bins_between(series_extremes(s)->min, series_extremes(s)->max, arguments[0]);
    bits *symbols = arena_take(&s->scratch, s->n * sizeof *symbols);
    for (size_t i = 0; i < s->n; i++)
        symbols[i] = as_integer(bin_of(&bins, s->x[i], false));
    bool small = (s->n + 1) * alphabet <= SMALL_TRIE;
    return (small ? count_phrases_directly(s, symbols, alphabet)
                  : count_phrases_by_hash(s, symbols)) /
           (double)s->n;
}

/* A number for the order of `dimension` samples. Equal samples come out as NumPy leaves them on
 * x86-64, where its argsort is this bitonic network. */
INLINE vec ordering_of(const vec *x, size_t dimension)
{
    vec values[MAX_DIMENSION];
    bits places[MAX_DIMENSION];
#pragma GCC unroll 8
    for (size_t i = 0; i < dimension; i++) {
        values[i] = x[i];
        places[i] = (bits){0} + i;
    }
#pragma GCC unroll 10
    for (size_t stage = 0; stage < 10; stage++) {
        static const uint8_t partners[] = {1, 3, 1, 7, 2, 1, 15, 4, 2, 1},
                             needed_above[] = {1, 2, 2, 4, 4, 4, 8, 8, 8, 8};
#pragma GCC unroll 8
        for (size_t i = 0; i < dimension; i++) {
            size_t j = i ^ partners[stage];
            if (j < i || j >= dimension || dimension <= needed_above[stage])
                continue;
            vec a = values[i], b = values[j];
            bits change = bits_of(only(above(a, b), from_bits(places[i] ^ places[j])));
            values[i] = least(a, b);
            values[j] = greatest(a, b);
            places[i] ^= change;
            places[j] ^= change;
        }
    }
    bits digits = {0};
#pragma GCC unroll 8
    for (size_t i = 1; i < dimension; i++)
        digits = digits << 4 | places[i];
    return tally_value(digits);
}

INLINE void find_orderings(const vec *x, size_t count, size_t stride, size_t dimension, vec *codes)
{
    for (size_t i = 0; i < count; i++)
        codes[i] = ordering_of(x + i * stride, dimension);
}

KERNEL(permutation_entropy)
{
    size_t dimension = (size_t)arguments[0], stride = (size_t)arguments[1];
    if (s->n < dimension)
        return splat(NAN);
    size_t count = (s->n - dimension) / stride + 1;
    vec *codes = scratch_vectors(s, count);
    /* With a constant dimension, the network is unrolled into registers. */
    if (dimension == 3)
        find_orderings(s->x, count, stride, 3, codes);
    else if (dimension == 4)
        find_orderings(s->x, count, stride, 4, codes);
    else if (dimension == 5)
        find_orderings(s->x, count, stride, 5, codes);
    else if (dimension == 6)
        find_orderings(s->x, count, stride, 6, codes);
    else if (dimension == 7)
        find_orderings(s->x, count, stride, 7, codes);
    else
        find_orderings(s->x, count, stride, dimension, codes);
    sort_lanes(s, codes, count);
    return entropy_of_grouped(codes, count);
}

enum { DIGITS = 9, FIRST_DECADE = -324, DECADES = 634, EXPONENTS = 2048, MOST_IN_A_BINADE = 6 };

struct digit_table {
    double starts[DECADES * DIGITS];  /* 1e-324, 2e-324, ...: where each leading digit begins */
    uint16_t below_binade[EXPONENTS]; /* how many of them are below each power of two */
    double benford[DIGITS];           /* the law's shares, centred and of length 1 */
};

static void *make_digit_table(size_t n, double unused)
{
    (void)n, (void)unused;
    struct digit_table *table = NEW(struct digit_table, 1);
    for (int i = 0; i < DECADES * DIGITS; i++) {
        char text[32];
        snprintf(text, sizeof text, "%de%d", i % DIGITS + 1, i / DIGITS + FIRST_DECADE);
        table->starts[i] = strtod(text, NULL);
    }
    for (int exponent = 1; exponent < EXPONENTS; exponent++)
        table->below_binade[exponent] =
            (uint16_t)count_below(table->starts, DECADES * DIGITS, ldexp(1, exponent - 1023));
    double length = 0;
    for (int i = 0; i < DIGITS; i++) {
        table->benford[i] = log10(1 + 1.0 / (i + 1)) - 1.0 / DIGITS;
        length += table->benford[i] * table->benford[i];
    }
    for (int i = 0; i < DIGITS; i++)
        table->benford[i] /= sqrt(length);
    return table;
}

/* From 0, for a digit of 1. The size is finite and above 0. */
INLINE size_t leading_digit(const struct digit_table *table, double size)
{
    uint64_t pattern;
    memcpy(&pattern, &size, sizeof pattern);
    size_t first = table->below_binade[pattern >> 52], passed = first;
    if (first == 0)
        return (count_below(table->starts, DECADES * DIGITS, nextafter(size, 1)) - 1) % DIGITS;
#pragma GCC unroll 6
    for (size_t i = 0; i < MOST_IN_A_BINADE; i++)
        passed += table->starts[first + i] <= size;
    return (passed - 1) % DIGITS;
}

KERNEL(benford_correlation)
{
    const struct digit_table *table = constants_for(s, make_digit_table, 0);
    uint32_t counts[LANES][DIGITS] = {0};
    for (size_t i = 0; i < s->n; i++) {
        mask nonzero = above(magnitude(s->x[i]), splat(0));
        vec size = pick(nonzero, least(magnitude(s->x[i]), splat(0x1.fp1023)), splat(1));
#pragma GCC unroll 8
        for (unsigned lane = 0; lane < LANES; lane++)
            counts[lane][leading_digit(table, LANE(size, lane))] += lane_set(nonzero) >> lane & 1;
    }
    vec shares[DIGITS], product = {0};
    for (size_t digit = 0; digit < DIGITS; digit++)
        for (unsigned lane = 0; lane < LANES; lane++)
            LANE(shares[digit], lane) = counts[lane][digit];
    vec deviation = spread_of(shares, DIGITS, shares).deviation;
    for (size_t digit = 0; digit < DIGITS; digit++)
        product += shares[digit] * table->benford[digit];
    return product / (deviation * sqrt(DIGITS));
}

const struct calculator symbol_features[] = {
    {"binned_entropy",
     "entropy of the samples, in that many equal bins",
     EFFICIENT,
     {WHOLE("max_bins", 1)},
     "max_bins_10",
     SINGLE(binned_entropy)},
    {"lempel_ziv_complexity",
     "Lempel-Ziv phrases a sample, with the samples in that many equal bins",
     EFFICIENT,
     {WHOLE("bins", 1)},
     "bins_{2,3,5,10,100}",
     SINGLE(lempel_ziv)},
    {"permutation_entropy",
     "entropy of the orderings of dimension samples in a row, taken every tau",
     EFFICIENT,
     {WHOLE_UP_TO("dimension", 2, MAX_DIMENSION), WHOLE("tau", 1)},
     "dimension_{3..7}__tau_1",
     SINGLE(permutation_entropy)},
    {"benford_correlation", "correlation of the shares of the leading digits with Benford's law",
     EFFICIENT, SINGLE(benford_correlation)},
    {0},
};
