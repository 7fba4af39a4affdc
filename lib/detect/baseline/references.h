/* A random sample of a node's past steps, and the search for those most like the present. */
#pragma once

#include "base/isa.h"
#include "detect/baseline/scale.h"

enum { MOST_REFERENCES = 512, NEIGHBOURS = 5 };

/* The codes of so many references and metrics form a tile. Its first half has the even references,
 * and its second the odd ones. */
enum { TILE_REFERENCES = 8, TILE_METRICS = 8, TILE_BYTES = TILE_REFERENCES * TILE_METRICS };

/* Zeroed means empty. */
struct references {
    size_t count, capacity, width;
    floats *values;       /* a row for each; NaN where a metric was missing */
    struct scale *scales; /* of the metrics */
    uint8_t *codes;       /* the scaled values as bytes, for the search; a row of tiles at a time */
    float *hours;         /* the time of day of each */
    double *usable_from;  /* the baseline's age at which each starts to count */
    uint32_t *unusable;   /* all bits are set for each that does not count */
    double next_usable;   /* the least age at which another starts to count */
    uint8_t *query;       /* room for the codes of a step, and for the mask of its metrics */
    struct known_correlation *correlations; /* of the present codes, or NULL */
};

static inline const floats *references_row(const struct references *references, size_t slot)
{
    return references->values + slot * floats_for(references->width);
}

/* Makes room for more metrics, which the present references lack. */
void references_widen(struct references *references, size_t width);
/* Stores a step in a slot, which is at most `count`. */
void references_put(struct references *references, size_t slot, const floats *values, float hour,
                    double usable_from);
void references_set_usable_from(struct references *references, size_t slot, double age);
/* Gives every reference this value of one metric. */
void references_fill(struct references *references, size_t metric, float value);
/* Call after that, or after a change of the scales. */
void references_encode(struct references *references);
/* Copies a metric's values in the references that count at this age. Returns their number. */
size_t references_column(const struct references *references, size_t metric, double age,
                         double *values);
/* Returns the correlation of two different metrics, or 0 if one is constant. */
double references_correlation(struct references *references, size_t a, size_t b);
void references_free(struct references *references);

struct neighbour_query {
    const floats *scaled; /* the present step; NaN for a metric to leave out */
    double age;
    float hour;
    float hour_weight; /* the distance that an hour of the day counts for, up to three */
};

/* Finds the slots of up to NEIGHBOURS references, by city-block distance. Returns their number. */
size_t references_nearest(struct references *references, const struct neighbour_query *query,
                          size_t *slots);

/* The kernel of that search. Each array has `tiles` times TILE_METRICS bytes. */
struct code_query {
    const uint8_t *codes, *mask; /* both are 0 for a metric to leave out */
    size_t tiles;
    float hour, hour_weight;
};

typedef size_t nearest_codes_function(const struct references *references,
                                      const struct code_query *query, size_t *slots);
nearest_codes_function EVERY_BUILD(nearest_codes);
