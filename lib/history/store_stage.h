/* The stage that passes all rows on, and gives some of them to a history. */
#pragma once

#include "base/text_list.h"
#include "history/recorder.h"

struct store_options {
    struct history_options history;
    struct text_list drop;     /* patterns of the columns that are not kept */
    struct text_list withheld; /* and of those that are not passed on */
    double every; /* a node's first row in each span of so many seconds is kept; 0 for all */
};

/* The options must outlive the program. */
struct sink *store_stage_new(const struct store_options *options, struct sink *next,
                             struct error *err);
