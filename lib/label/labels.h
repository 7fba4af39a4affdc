/* A labels file: rows that give values to a node, a job, a span of time, or any mix of them. */
#pragma once

#include "label/scope.h"
#include "stream/source.h"

struct labels;

/* The path must outlive them. */
struct labels *labels_load(const char *path, struct error *err);
void labels_free(struct labels *labels);

/* Returns the keys that it gives, `label` first. */
const struct names *labels_keys(const struct labels *labels);
/* Adds each label that the rows give, but for a skip. */
void labels_list_classes(const struct labels *labels, struct names *classes);
/* Returns the usual seconds of a row of the faulty class that has the shortest, or 0 if none has an
 * end. */
double labels_shortest_fault(const struct labels *labels);
size_t labels_row_count(const struct labels *labels);

/* Each instant from `start` up to `end`, or `start` alone if the two are equal, takes its values
 * from the last row that covers it, or else keeps those in `values`. Leaves there each value on
 * which all the instants agree. Returns whether any was covered. A time that is NaN is covered only
 * by rows that give no times. */
bool labels_look_up(struct labels *labels, const char *node, const char *job, double start,
                    double end, const char **values);
/* Returns the label that covers over half of the span, or NULL. It may be a skip. */
const char *labels_most_of(struct labels *labels, const struct scope *scope);
/* Notes how many rows no look-up has matched, and which is the first. */
void labels_report_unmatched(const struct labels *labels);
