/* The text that a person sees of one question. */
#pragma once

#include "active/ask/context.h"
#include "base/buf.h"

/* Adds the query's node and time, its other keys, and the model's prediction. */
void query_view_add_heading(struct buf *to, const struct row *query);
/* Adds the node's size, what the checks say, and the sparklines of up to `most` metrics. */
void query_view_add_evidence(struct buf *to, const struct context *context,
                             const struct question *question, size_t most, bool utf8);
/* Returns the model's class for the question, or else the name of the check that holds, or NULL. */
const char *query_view_guess(const struct context *context, const struct question *question,
                             const struct normal_class *normal);
/* Returns the longest of the checks' findings that the screen shows, or NULL. */
const struct detection *query_view_fault(const struct context *context,
                                         const struct question *question);

/* Adds fixed words, then a user's text made safe for a terminal. */
void query_view_add(struct buf *to, const char *words, const char *text);
