/* Finds the rule for a kernel message without trying every pattern. */
#pragma once

#include "detect/events/messages.h"
#include "detect/events/pattern.h"

struct rule_index;

/* The messages must outlive it. */
struct rule_index *rule_index_new(const struct messages *messages);
void rule_index_free(struct rule_index *index);

/* Returns the first message that matches, or NULL. */
const struct message *rule_index_find(struct rule_index *index, const char *message,
                                      struct captures *captures);
