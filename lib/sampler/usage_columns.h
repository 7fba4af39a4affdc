/* Samples the columns of frame/usage.h. */
#pragma once

#include "frame/usage.h"
#include "sampler/programs.h"
#include "sampler/sample.h"
#include "sampler/users.h"

struct usage_columns;

struct usage_columns *usage_columns_new(void);
void usage_columns_free(struct usage_columns *columns);

void add_usage_columns(struct sample *sample, struct usage_columns *columns,
                       const struct programs *programs, struct users *users);
