/* Carries out a plan on windows. Each thread has an engine of its own. */
#pragma once

#include "feature/plan.h"

struct engine;

struct engine *engine_new(const struct plan *plan);
void engine_free(struct engine *engine);

/* Each window is its samples in turn, each sample the plan's metrics. */
void engine_run(struct engine *engine, const double *windows, size_t count, double *features);
