/* A stage that describes a stream: its kind, recipe, size, time span, labels and columns. */
#pragma once

#include "frame/sink.h"

/* Of a model it gives the recipe, the classes and the columns by importance. */
struct sink *summary_new(struct sink *next);
