/* A stage that describes a stream: its kind, recipe, size, time span, labels and columns. */
#pragma once

#include "frame/sink.h"

/* Of a model it gives the recipe, the classes, and the metrics and columns by importance; if
 * `brief`, only the first few of those. */
struct sink *summary_new(bool brief, struct sink *next);
