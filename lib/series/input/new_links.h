/* The stage that leaves out the links of containers and guests that come after the first header.
 * They give no signal, and each would have the later stages bind all their columns again. */
#pragma once

#include "frame/sink.h"

struct sink *new_link_filter_new(struct sink *next);
