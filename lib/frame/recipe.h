/* The upstream settings that shaped a stream's values. Stages pass on those they do not know. */
#pragma once

#include <stddef.h>

#include "base/error.h"

#define RECIPE_WINDOW "window"
#define RECIPE_STEP "step"
#define RECIPE_PERIOD "period"
#define RECIPE_MAX_GAP "max_gap"
#define RECIPE_TRIM "trim"
#define RECIPE_LEAD "lead" /* samples lost to differencing at the start of a segment: 0 or 1 */
#define RECIPE_HEALTHY "healthy" /* see normal_class.h */
#define RECIPE_CLASSES "classes" /* statements `class` of vitals-rules(5), a line each */
#define RECIPE_UNLABELLED                                                                          \
    "unlabelled" /* the class of rows with no label, if the labels list only faults */
#define RECIPE_FEATURES "features"
#define RECIPE_DEFINITIONS "definitions"

struct setting {
    char *name;
    char *text; /* NULL for a number */
    double number;
};

struct recipe {
    struct setting *settings;
    size_t count;
};

void recipe_set_number(struct recipe *recipe, const char *name, double number);
void recipe_set_text(struct recipe *recipe, const char *name, const char *text);
double recipe_number(const struct recipe *recipe, const char *name, double fallback);
const char *recipe_text(const struct recipe *recipe, const char *name);
void recipe_remove(struct recipe *recipe, const char *name);
/* Copies every setting of `from`, over any of the same name. */
void recipe_merge(struct recipe *recipe, const struct recipe *from);
bool recipe_equal(const struct recipe *a, const struct recipe *b);
void recipe_free(struct recipe *recipe);

/* Fails if values made by the two would mean different things. A setting that either lacks is no
 * conflict. `owner` names the holder of `wanted`, such as "the model". */
MUST_CHECK int recipe_check(const struct recipe *found, const struct recipe *wanted,
                            const char *owner, struct error *err);
