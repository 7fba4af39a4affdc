/* The columns that give a verdict's reasons: reason1, share1 and so on. */
#pragma once

#include "frame/row.h"

enum reason_part {
    REASON_METRIC,
    REASON_SHARE,
    REASON_EFFECT,
    REASON_FEATURE,
    REASON_VALUE,
    REASON_LOW,
    REASON_HIGH,
    REASON_PARTS
};

enum { TEXTS_A_REASON = 2, NUMBERS_A_REASON = REASON_PARTS - TEXTS_A_REASON };

struct metric_reason {
    const char *metric;
    double share, effect; /* the share is of all that favours the verdict */
    const char *feature;  /* the metric's strongest; NULL if the column names none */
    double value, low, high;
};

/* Fills the fields and cells of a row's reason, counted from 0. NULL makes it empty. */
void put_reason(const struct metric_reason *reason, size_t at, struct field *texts,
                double *numbers);

/* Reasons count from 1. The caller frees the name. */
char *reason_column_name(enum reason_part part, size_t number);
MUST_CHECK int schema_add_reasons(struct schema *schema, size_t count, struct error *err);
bool is_reason_column(const struct column *column);

/* The length of METRIC in METRIC__FEATURE, by the name alone; all of any other name. */
size_t metric_name_length(const char *column);
