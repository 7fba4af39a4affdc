/* What every trainer does around its own method. */
#pragma once

#include "learn/model.h"

/* Loads the labelled rows, has `train` make a model of them, and writes that. */
MUST_CHECK int train_and_write(struct reader *in,
                               struct model *(*train)(const struct dataset *data, unsigned threads),
                               unsigned threads, struct sink *out, struct error *err);
