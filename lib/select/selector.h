/* The stage that keeps the best columns of its rows, or writes their ranking. */
#pragma once

#include "frame/sink.h"

struct sink *selector_new(size_t keep, bool writes_ranking, struct sink *next, struct error *err);
