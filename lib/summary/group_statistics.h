/* A stage that groups rows by the values of some columns, and writes a row of statistics for each
 * group, in order of first appearance. */
#pragma once

#include "base/text_list.h"
#include "frame/sink.h"

struct group_options {
    struct text_list by;         /* none makes one group, even of no rows */
    struct text_list statistics; /* each is [NAME=]FUNCTION[(COLUMN)][:FORMAT]; see tsgroup(1) */
};

struct sink *group_statistics_new(const struct group_options *options, struct sink *next,
                                  struct error *err);
