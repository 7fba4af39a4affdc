/* The map of a fleet's nodes against time, from which each node's timeline opens. */
#pragma once

#include "forensics/investigation.h"

/* Adds it to the page's overview. The document must have its entries. */
void add_node_map(struct document *document, const struct investigation *investigation);
