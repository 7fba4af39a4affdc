/* How one file writes numbers and dates. Most cells can be read in only one way; those tell how to
 * read the rest, such as 1,234 and 01/02/2026. */
#pragma once

#include "base/error.h"
#include "text/conventions.h"

/* Made by habits_of. */
struct habits {
    char separator;
    bool shown[MARK_UNKNOWN]; /* by a cell that has no other reading */
    enum date_order dates;
    char doubtful[32]; /* the first cell that was read with nothing to go by */
    enum decimal_mark guess;
};

struct habits habits_of(char separator);

/* These two learn from a cell, and return whether it is in doubt for all that is known. */
bool habits_see_number(struct habits *habits, const char *text, const char *heading);
bool habits_see_time(struct habits *habits, const char *text);

/* Returns 1 for a number, 0 for other text, and -1 if the user must say how to read it. */
MUST_CHECK int habits_read_number(struct habits *habits, const char *text, const char *heading,
                                  double *value, struct error *err);
/* Whether 1.234 is known to be a fraction. */
static inline bool habits_trust_points(const struct habits *habits)
{
    return habits->shown[MARK_POINT];
}

/* Says how a cell was read, if nothing in the file has borne that out. */
void habits_report(const struct habits *habits, const char *file);
