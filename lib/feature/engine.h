/* Carries out a plan on windows. Each thread has an engine of its own. */
#pragma once

#include "feature/plan.h"

struct engine;

struct engine *engine_new(const struct feature_plan *plan);
void engine_free(struct engine *engine);

/* Computes a row of features for each window. A window is a row-major matrix, with a row for each
 * sample and a column for each of the plan's metrics. */
void engine_run(struct engine *engine, const double *windows, size_t count, double *features);
