/* The stage that gives a model's predictions a severity, a scope and an action. */
#pragma once

#include "detect/check/rules.h"
#include "frame/sink.h"

/* A class gets them from the site's rules, else from the model, else from the check of its name. */
struct sink *assessor_new(const struct rules *rules, struct sink *next);
