/* How grave a model's class is, whose it is, and what to do: the statement `class` of a rules file.
 * A model holds the same statements in its recipe. */
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "frame/assessment.h"

/* Zeroed means empty. */
struct class_assessments {
    struct names names;
    struct assessment *of;
};

/* Reads what follows the word `class`. It replaces an earlier statement on that class. */
MUST_CHECK int class_assessment_parse(struct class_assessments *all, const char *text,
                                      struct error *err);
/* Adds the statement as a line, unless the name cannot stand in one. */
void add_class_statement(struct buf *to, const char *name, struct assessment assessment);
void class_assessments_free(struct class_assessments *all);
