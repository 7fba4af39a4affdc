/* Which columns of the samples go into windows, and how a row becomes a sample. Columns that a
 * later header adds go after those known, and those that it lacks are missing. */
#pragma once

#include "frame/binding.h"
#include "frame/keys.h"
#include "series/window/lookahead.h"
#include "series/window/segment.h"
#include "signal/metrics.h"
#include "stream/column_choice.h"

struct column_map_options {
    struct column_choice columns;
    struct text_list counters;   /* patterns, "auto" or "none" */
    const struct schema *wanted; /* a model's metrics, in place of the two above; or NULL */
    bool keeps_going;            /* past a header that lacks some of those */
};

/* Zeroed, but for `options`, at the start. */
struct column_map {
    const struct column_map_options *options;
    struct names metrics, keys; /* the keys are those besides node, job and the times */
    struct names left_out;
    bool *is_counter;
    enum column_nature *natures; /* from the table of metrics; unused with a model */
    bool has_ambiguous;          /* some column awaits column_map_settle_counters */
    bool is_settled;
    bool ambiguous_are_counters; /* what that found, for the columns of later headers */
    struct schema *schema;       /* the latest header */
    struct binding binding;
    struct key_slots slots;
    size_t *key_slots; /* the slot of each of `keys` */
    struct sample sample;
};

MUST_CHECK int column_map_bind(struct column_map *column_map, const struct schema *schema,
                               struct error *err);
bool column_map_guesses_counters(const struct column_map *column_map);
/* Returns whether neither a model nor --counters auto or none says what unknown columns are. */
bool column_map_leaves_counters_open(const struct column_map *column_map);
/* Judges by the first rows the columns whose names do not settle whether they are counters: the
 * ambiguous ones and, for --counters auto, the unknown ones. */
void column_map_settle_counters(struct column_map *column_map, const struct lookahead *lookahead);
bool column_map_has_counters(const struct column_map *column_map);
/* The sample is valid as long as the row. */
struct sample *column_map_read(struct column_map *column_map, const struct row *row);
void column_map_free(struct column_map *column_map);
