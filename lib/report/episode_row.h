/* An episode or a finding as a row of predictions. */
#pragma once

#include "frame/evidence.h"
#include "frame/keys.h"
#include "frame/prediction.h"
#include "frame/sink.h"

enum { SHOWN_METRICS = 4, MORE_COLUMNS = 4 };

struct episode_row {
    const char *node; /* empty for none */
    struct span span;
    const char *verdict;
    double confidence;
    struct reason reasons[SHOWN_METRICS];
    size_t reason_count;
    const char *evidence, *culprit, *advice; /* any may be NULL */
    struct assessment assessment;
    /* For the columns that the caller has added to the schema. */
    struct field more_fields[MORE_COLUMNS];
    double more_numbers[MORE_COLUMNS];
};

/* `normal` names the normal class. Returns NULL on an error. */
struct schema *episode_row_schema(const char *normal, bool has_evidence, struct error *err);
MUST_CHECK int episode_row_write(const struct episode_row *episode, const struct schema *schema,
                                 struct sink *out, struct error *err);
