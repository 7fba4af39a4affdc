/* The columns in which pidstat's processes are summed by program. */
#pragma once

#include "frame/schema.h"

/* Beside a node's own metrics, these only name the culprit. */
bool is_sum_of_program(const struct schema *schema, const char *column);
