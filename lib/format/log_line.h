/* Splits a line of dmesg, /dev/kmsg, syslog or journalctl into its stamp, host and message. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum stamp_form {
    STAMP_UPTIME,   /* the line has only its uptime */
    STAMP_YEARLESS, /* Mar  1 02:10:00 */
    STAMP_LOCAL,    /* Sun Mar  1 02:10:00 2026 */
    STAMP_EXACT,    /* RFC 3339, or Unix seconds */
};

/* The texts point into the line. */
struct log_line {
    enum stamp_form form;
    const char *stamp;
    double uptime;       /* in seconds; NaN if the line does not give it */
    const char *host;    /* NULL in dmesg */
    const char *message; /* NULL unless it is the kernel's */
    const char *boot_id; /* only the journal's JSON has one */
    bool is_of_syslog;   /* only its tag says whose it is */
    bool has_kernel_tag;
};

enum log_line_kind {
    LOG_UNKNOWN,   /* it has no stamp, like the later lines of a long message */
    LOG_ENTRY,     /* a message of the kernel or of a program */
    LOG_BOOT_MARK, /* journalctl's line between two boots */
    LOG_REMARK,    /* its other lines of that form, such as "-- No entries --" */
};

/* What an uptime stamp is followed by in one file. Zeroed means that no line has shown it yet. */
enum uptime_layout { UPTIME_UNDECIDED, UPTIME_OF_DMESG, UPTIME_OF_JOURNAL };

/* Fills in `line` for an entry, and ends its parts with NULs in `text`. */
enum log_line_kind log_line_split(char *text, enum uptime_layout *layout, struct log_line *line);
