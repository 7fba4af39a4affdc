/* Times to and from text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "text/locale_options.h"
#include "text/repeated_hour.h"

enum { TIME_TEXT_BYTES = 48 };

enum time_status { TIME_READ, TIME_INVALID, TIME_NEEDS_ORDER, TIME_NEEDS_ZONE };

static const double latest_date = 1e11;

/* A smaller time counts from the start of a run. */
static inline bool is_date(double seconds)
{
    return seconds >= 1e8 && seconds < latest_date;
}

/* Parses Unix seconds, or a date and time in one of the forms of vitals-csv(5). */
enum time_status read_time_text(const char *text, enum date_order order, double *seconds);
/* Does the same for the next row of a file, whose order tells the repeated hour's passes apart. */
enum time_status read_next_time(const char *text, enum date_order order, struct time_order *rows,
                                double *seconds);
/* Does what read_time_text does, with the date order that --dates gives. */
bool parse_time(const char *text, double *seconds);
/* Returns the cause of a failure and its remedy, to follow the text in a message. */
const char *time_advice(enum time_status reading);
/* Returns the order of an unambiguous date such as 31/01/2026, or DATES_UNKNOWN. */
enum date_order date_order_shown(const char *text);

/* Converts a Unix time to seconds. One that is too large for seconds is in milli-, micro- or
 * nanoseconds. */
double epoch_seconds(double stamp);

/* Parses a duration with a unit: ms, s, m, h or d. A bare number is refused. */
bool parse_duration(const char *text, double *seconds);
/* Does the same, but takes a bare number as seconds. */
bool parse_seconds(const char *text, double *seconds);

/* Writes the local date and time, or the plain number if it is too small to be a date. */
const char *format_time(double seconds, char text[TIME_TEXT_BYTES]);
