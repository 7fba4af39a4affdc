/* Features by name: the sets, and what a name means. */
#pragma once

#include "base/cpu.h"
#include "feature/calculator.h"
#include "frame/schema.h"

/* Raised when a feature's values change, so that older models are refused and not misled. */
enum { FEATURE_DEFINITIONS = 1 };

struct feature {
    const struct calculator *calculator;
    size_t rank; /* the calculator's place in the table */
    double arguments[MAX_PARAMETERS];
};

const struct kernels *kernels_at(enum cpu_level level);

/* Reads a list such as "mvts,minimal" into bits of enum feature_set. */
MUST_CHECK int feature_sets_parse(const char *text, unsigned *sets, struct error *err);
/* The first set that has the calculator. */
const char *feature_set_name(const struct calculator *calculator);
/* Adds the name of each feature in the sets. */
void feature_names_in(unsigned sets, struct names *names);

/* Fails, with the cause, if this is no feature's name. */
MUST_CHECK int feature_parse(const struct kernels *kernels, const char *name,
                             struct feature *feature, struct error *err);
/* The FEATURE of a METRIC__FEATURE. Either part may hold two underscores itself. */
const char *feature_of_column(const char *column, struct error *err);

/* The metrics that these feature columns are made from, with their differencing and recipe. */
struct schema *metrics_of_features(const struct schema *features, struct error *err);
