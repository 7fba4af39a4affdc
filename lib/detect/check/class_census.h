/* Finds the check that each class of the labels refines: the one that holds in most of its time. */
#pragma once

#include "detect/check/rules.h"
#include "frame/sink.h"
#include "label/labels.h"

/* Returns a stage that passes windows on, and runs the checks on their samples. Finishing it adds a
 * statement `class` to `found` for each class that has such a check. */
struct sink *class_census_new(const struct rules *rules, struct labels *labels, struct buf *found,
                              struct sink *next);
