/* What the reports of sar, mpstat, pidstat and iostat share: a banner with the host and the date,
 * and times of day that run on from it. */
#pragma once

#include "collector/format.h"
#include "collector/sysstat/sar_clock.h"

/* Zeroed means that no banner has come. */
struct sysstat_report {
    char *host, *date;
    double cpus; /* 0 if unknown */
    bool has_large_pages;
    double latest;
    struct clock_steps steps;
    bool has_latest;
    /* These two come from the file that --header names. */
    bool is_borrowed;
    struct buf lone_header; /* empty if its lines have several headers */
};

void sysstat_report_free(struct sysstat_report *report);

bool sysstat_is_banner(const struct line *line);
MUST_CHECK int sysstat_take_banner(struct sysstat_report *report, const struct line *line,
                                   struct error *err);
/* Takes the count of CPUs from the end of a banner or of a restart's line. */
void sysstat_take_cpus(struct sysstat_report *report, const struct line *line);
/* Gives the line after a banner, or the first line itself if it is none. */
enum format_match sysstat_first_header(const struct line *first, struct peek *rest,
                                       struct line *header);
/* Returns whether the text from `start` on has names only. mpstat names interrupts as 24/s. */
bool sysstat_is_header(const struct line *line, size_t start);
/* Returns whether the line is an average or a summary, in any language. */
bool sysstat_is_summary(const struct line *line);
/* Does the work of a collector's take_header. */
MUST_CHECK int sysstat_borrow(struct sysstat_report *report, const struct line *line,
                              struct error *err);

/* Moves `latest` on to a time of day. Without a banner of its own, a report's date is a guess,
 * which is noted. */
MUST_CHECK int sysstat_advance(struct sysstat_report *report, const struct input *in,
                               const struct time_of_day *clock, struct error *err);
/* Adds what the banner tells of the machine to the latest reading. */
MUST_CHECK int sysstat_add_machine(const struct sysstat_report *report,
                                   struct collector_context *context, struct error *err);
/* Parses a value, and refuses the rounded ones of --human. */
MUST_CHECK int sysstat_read_number(const char *word, double *number, struct error *err);
