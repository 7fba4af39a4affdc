/* A stage that describes a stream: its kind, recipe, size, time span, labels and columns. */
#pragma once

#include "frame/sink.h"

/* For a model it gives the recipe, the classes, and the metrics and columns by importance. With
 * `brief`, it gives only the most important metrics and columns. */
struct sink *summary_new(bool brief, struct sink *next);
