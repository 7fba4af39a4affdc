/* Brings any collector's samples to the signals and the period that a model was trained on. */
#pragma once

#include "frame/sink.h"

/* Returns whether every metric of the model is a signal. */
bool is_of_signals(const struct schema *metrics);
/* Samples that come faster are averaged, and between slower ones values are interpolated. The
 * metrics must outlive the stage, which finishes and frees the next one. */
struct sink *signal_adapter_new(const struct schema *metrics, struct sink *next);
