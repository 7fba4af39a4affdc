#include "detect/baseline/references.h"

#include <math.h>

#include "base/mem.h"

enum { GROWTH = 32, CORRELATED_REFERENCES = 128, KNOWN_CORRELATIONS = 256 };

/* An alarm asks for the same few in each of its steps. A pair is never of one metric. */
struct known_correlation {
    uint32_t a, b;
    double value;
};

static const float codes_a_unit = 32, center_code = 128;

static size_t tiles_for(size_t width)
{
    return (width + TILE_METRICS - 1) / TILE_METRICS;
}

static inline void put_bytes(uint8_t *to, float_bits values)
{
    for (size_t lane = 0; lane < FLOAT_LANES; lane++)
        to[lane] = (uint8_t)values[lane];
}

/* NaN gives 0. */
static inline float_bits codes_of(floats scaled)
{
    floats codes = center_code + 0.5F + codes_a_unit * scaled;
    return __builtin_convertvector(floats_clamp(codes, floats_of(0), floats_of(UINT8_MAX)),
                                   float_bits);
}

static inline uint8_t *code_at(const struct references *references, size_t slot, size_t metric)
{
    size_t tile = slot / TILE_REFERENCES * tiles_for(references->width) + metric / TILE_METRICS;
    size_t place = slot % 2 * (TILE_REFERENCES / 2) + slot % TILE_REFERENCES / 2;
    return references->codes + tile * TILE_BYTES + place * TILE_METRICS + metric % TILE_METRICS;
}

static void encode_row(struct references *references, size_t slot)
{
    const floats *row = references_row(references, slot);
    free(references->correlations);
    references->correlations = NULL;
    for (size_t i = 0; i < floats_for(references->width); i++)
        put_bytes(code_at(references, slot, i * FLOAT_LANES),
                  codes_of(scale_apply(&references->scales[i], row[i])));
}

void references_encode(struct references *references)
{
    for (size_t slot = 0; slot < references->count; slot++)
        encode_row(references, slot);
}

void references_widen(struct references *references, size_t width)
{
    size_t before = floats_for(references->width), after = floats_for(width);
    if (width <= references->width)
        return;
    floats *values = NEW(floats, references->capacity * after + 1);
    for (size_t slot = 0; slot < references->count; slot++)
        for (size_t i = 0; i < after; i++)
            values[slot * after + i] =
                i < before ? references_row(references, slot)[i] : floats_of(NAN);
    free(references->values);
    free(references->codes);
    free(references->query);
    references->values = values;
    references->codes = NEW(uint8_t, references->capacity * tiles_for(width) * TILE_METRICS + 1);
    references->query = NEW(uint8_t, 2 * tiles_for(width) * TILE_METRICS);
    references->width = width;
    RESIZE(references->scales, after);
    memset(references->scales + before, 0, (after - before) * sizeof *references->scales);
    references_encode(references);
}

static void grow(struct references *references)
{
    size_t before = references->capacity, row_bytes = tiles_for(references->width) * TILE_METRICS;
    size_t capacity = references->capacity = max_size(2 * before, GROWTH);
    RESIZE(references->values, capacity * floats_for(references->width) + 1);
    RESIZE(references->codes, capacity * row_bytes + 1);
    RESIZE(references->hours, capacity);
    RESIZE(references->usable_from, capacity);
    RESIZE(references->unusable, capacity);
    memset(references->codes + before * row_bytes, 0, (capacity - before) * row_bytes);
    for (size_t slot = before; slot < capacity; slot++) {
        references->hours[slot] = 0;
        references->unusable[slot] = UINT32_MAX;
    }
}

void references_set_usable_from(struct references *references, size_t slot, double age)
{
    references->usable_from[slot] = age;
    references->unusable[slot] = UINT32_MAX;
    references->next_usable = fmin(references->next_usable, age);
}

void references_put(struct references *references, size_t slot, const floats *values, float hour,
                    double usable_from)
{
    size_t vectors = floats_for(references->width);
    if (slot == references->capacity)
        grow(references);
    references->count = max_size(references->count, slot + 1);
    memcpy(references->values + slot * vectors, values, vectors * sizeof *values);
    encode_row(references, slot);
    references->hours[slot] = hour;
    references_set_usable_from(references, slot, usable_from);
}

void references_fill(struct references *references, size_t metric, float value)
{
    for (size_t slot = 0; slot < references->count; slot++)
        FLOAT_AT(references->values + slot * floats_for(references->width), metric) = value;
}

size_t references_column(const struct references *references, size_t metric, double age,
                         double *values)
{
    size_t count = 0;
    for (size_t slot = 0; slot < references->count; slot++) {
        values[count] = FLOAT_AT(references_row(references, slot), metric);
        count += references->usable_from[slot] <= age && !isnan(values[count]);
    }
    return count;
}

static double correlation_of_codes(const struct references *references, size_t a, size_t b)
{
    int64_t count = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    size_t stride = max_size(references->count / CORRELATED_REFERENCES, 1);
    ptrdiff_t apart = code_at(references, 0, b) - code_at(references, 0, a);
    for (size_t slot = 0; slot < references->count; slot += stride) {
        const uint8_t *code = code_at(references, slot, a);
        int64_t u = code[0], v = code[apart];
        count++, x += u, y += v, xx += u * u, yy += v * v, xy += u * v;
    }
    double spreads = (double)(count * xx - x * x) * (double)(count * yy - y * y);
    return spreads > 0 ? (double)(count * xy - x * y) / sqrt(spreads) : 0;
}

double references_correlation(struct references *references, size_t a, size_t b)
{
    if (!references->correlations)
        references->correlations = NEW(struct known_correlation, KNOWN_CORRELATIONS);
    struct known_correlation *known = &references->correlations[(a * 17 + b) % KNOWN_CORRELATIONS];
    if (known->a != a || known->b != b)
        *known = (struct known_correlation){(uint32_t)a, (uint32_t)b,
                                            correlation_of_codes(references, a, b)};
    return known->value;
}

void references_free(struct references *references)
{
    free(references->correlations);
    free(references->values);
    free(references->scales);
    free(references->codes);
    free(references->hours);
    free(references->usable_from);
    free(references->unusable);
    free(references->query);
}

static void admit_usable(struct references *references, double age)
{
    references->next_usable = INFINITY;
    for (size_t slot = 0; slot < references->count; slot++) {
        double from = references->usable_from[slot];
        if (from <= age)
            references->unusable[slot] = 0;
        else if (from < references->next_usable)
            references->next_usable = from;
    }
}

size_t references_nearest(struct references *references, const struct neighbour_query *query,
                          size_t *slots)
{
    if (query->age >= references->next_usable)
        admit_usable(references, query->age);
    size_t tiles = tiles_for(references->width);
    uint8_t *codes = references->query, *mask = codes + tiles * TILE_METRICS;
    for (size_t i = 0; i < floats_for(references->width); i++) {
        put_bytes(codes + i * FLOAT_LANES, codes_of(query->scaled[i]));
        put_bytes(mask + i * FLOAT_LANES, floats_exist(query->scaled[i]));
    }
    return BEST_BUILD(nearest_codes)(
        references,
        &(struct code_query){codes, mask, tiles, query->hour, query->hour_weight * codes_a_unit},
        slots);
}
