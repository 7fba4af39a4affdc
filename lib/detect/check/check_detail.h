/* The columns that tscheck --detail adds to a verdict. */
#pragma once

#include "detect/check/check_result.h"
#include "frame/check_detail.h"

/* Zeroed at the start. */
struct check_detail {
    struct buf texts[DETAIL_COLUMNS];
};

/* Fills a field for each column. `results` is NULL if no sample has come, and `gravest` may be
 * NOT_FOUND. */
void check_detail_put(struct check_detail *detail, const struct rules *rules,
                      struct check_result *results, size_t gravest, struct field *fields);
void check_detail_free(struct check_detail *detail);
