/* Turns the stamps of one log into Unix times. It supplies what they leave out: the year, the time
 * of the boot, and which of a repeated hour's two passes is meant. */
#pragma once

#include "format/log_line.h"
#include "io/input.h"

/* What the user said. Each is NaN if not given. */
struct log_dates {
    double boot;    /* of the first boot in a log of uptimes */
    double written; /* stamps with no year are in the twelve months up to this */
};

struct log_clock {
    const char *file;
    struct log_dates dates;
    double modified;    /* the file's time; NaN for a pipe */
    char minute[32];    /* the latest local stamp, up to its minute */
    double minute_time; /* and the time that it stood for */
    double last_uptime;
    bool past_first_boot;
    bool is_live; /* a line is dated as it comes, since the kernel's stamps drift from the clock */
    bool noted_year, noted_boot, noted_stamp;
};

void log_clock_init(struct log_clock *clock, const struct input *in, struct log_dates dates);
/* Call this for every entry, in order, and log_clock_reboot where the log shows a new boot. */
void log_clock_advance(struct log_clock *clock, const struct log_line *line);
void log_clock_reboot(struct log_clock *clock);
/* Returns the time of the latest entry, or NaN if it cannot be known. With no boot time, an uptime
 * is returned as it is. Each such shortfall, and an assumed year, gets one note. */
double log_clock_time(struct log_clock *clock, const struct log_line *line);

/* Returns the time of a stamp, or NaN, and says nothing. */
double log_clock_read(const struct log_clock *clock, enum stamp_form form, const char *stamp);
