/* One screen on a node's present: its verdicts, its load, and who uses it. */
#pragma once

#include "frame/service_state.h"
#include "report/present.h"

struct screen_style {
    size_t columns; /* 0 for no wrapping */
    bool has_colour, is_utf8;
    const char *remark; /* on where the rows come from, or NULL */
};

/* Returns what Nagios would make of the verdict. */
enum service_state present_state(const struct present *present);
/* The first line says all that Nagios shows. The present must be finished, and have a verdict. */
void add_status_screen(struct buf *to, const struct present *present, struct screen_style style);
