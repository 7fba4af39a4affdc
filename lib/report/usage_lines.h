/* The table of who uses a node, by program, user and job. */
#pragma once

#include "base/buf.h"
#include "frame/row.h"

/* Adds nothing if the sample lacks the columns of frame/usage.h. */
void add_usage_lines(struct buf *to, const struct row *sample);
