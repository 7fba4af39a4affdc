/* The stage that passes on the windows that are worth training on. */
#pragma once

#include "frame/sink.h"
#include "label/labels.h"

/* Leaves out windows with no label. Once a class has `enough`, it also leaves out each that
 * overlaps the last one passed on of its series, if that is of the same class. Finishing it fails
 * if there were windows, and none had a label. */
struct sink *thinner_new(size_t enough, const struct labels *labels, struct sink *next);
