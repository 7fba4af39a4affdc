/* A stage that passes on some of the rows and some of the columns. */
#pragma once

#include "frame/sink.h"
#include "stream/column_choice.h"

struct filter_options {
    struct column_choice columns;
    struct text_list conditions; /* NAME=VALUE, or with != < <= > >= */
    const char *since, *until;
};

/* The options must outlive the stage. Returns NULL if one of them is malformed. */
struct sink *filter_new(const struct filter_options *options, struct sink *next, struct error *err);
