/* The columns that give a verdict's reasons: reason1, share1 and so on. */
#pragma once

#include "frame/schema.h"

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

/* Reasons count from 1. The caller frees the name. */
char *reason_column_name(enum reason_part part, size_t number);
bool is_reason_column(const struct column *column);

/* The length of METRIC in METRIC__FEATURE, by the name alone; all of any other name. */
size_t metric_name_length(const char *column);
