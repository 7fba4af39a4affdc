/* The times that a person gives as options, which may be relative to the present. */
#pragma once

#include "base/error.h"
#include "text/timestamp.h"

/* Reads what read_time_text does, and "now", "-2h", "2h ago", "today", "yesterday", "22:00" and
 * "yesterday 22:00". A bare clock is its first time after `after`, or with NaN its latest. */
enum time_status read_moment(const char *text, double now, double after, double *seconds);

/* Reads the value of an option such as --around. NULL leaves `seconds` as it is. */
MUST_CHECK int parse_time_option(const char *option, const char *text, double *seconds,
                                 struct error *err);
/* Does the same for --boot, which also takes `local` for the present boot of this machine. */
MUST_CHECK int parse_boot_option(const char *text, double *seconds, struct error *err);
/* Returns when this machine booted, as dmesg -T reckons it. */
double local_boot_time(void);
/* Does the same as parse_time_option for --PREFIXsince and --PREFIXuntil. */
MUST_CHECK int parse_span_options(const char *prefix, const char *since, const char *until,
                                  double *start, double *end, struct error *err);
