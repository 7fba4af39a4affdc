/* Times to and from text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { TIME_TEXT_BYTES = 48 };

/* Unix seconds, or YYYY-MM-DD[ HH:MM[:SS[.F]]] with an optional zone. No zone means local time. */
bool parse_time(const char *text, double *seconds);

/* A Unix time too large for seconds is in milli-, micro- or nanoseconds. */
double epoch_seconds(double stamp);

/* A length of time with a unit: ms, s, m, h or d. A bare number is not one. */
bool parse_duration(const char *text, double *seconds);
/* The same, but a bare number is seconds. */
bool parse_seconds(const char *text, double *seconds);

/* For people: the local date and time, or the plain number if it is too small to be a date. */
const char *format_time(double seconds, char text[TIME_TEXT_BYTES]);
