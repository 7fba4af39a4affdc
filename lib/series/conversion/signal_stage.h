/* The stage that turns samples into signals. */
#pragma once

#include "frame/sink.h"
#include "series/conversion/signal_options.h"

/* It always writes every signal, so that a model finds its columns whatever the collector. With
 * `in_detail`, each device's signals and the leading processes follow. */
struct sink *signal_stage_new(const struct signal_options *options, bool in_detail,
                              struct sink *next);
