/* The interface for parsing a format that a collector writes. */
#pragma once

#include "collector/row_assembler.h"
#include "format/csv/layout.h"
#include "format/lines.h"

/* The input, output and scratch space of a collector. */
struct collector_context {
    struct input *in;
    const struct csv_options *options;
    struct readings *readings;
    struct csv_record record; /* scratch space */
    struct time_order times;
    bool starts_mid_file; /* lines were passed over, or --header stands in for the start */
    uint64_t line;
    size_t skipped, before_header;
};

enum format_match { FORMAT_DIFFERS, FORMAT_MATCHES, FORMAT_UNDECIDED };

/* A round is the lines of one sampling. If take_line returns one of these, the round ends and its
 * rows leave. A line that starts a round is then given again. */
enum { LINE_STARTS_ROUND = 1, LINE_ENDS_ROUND };

struct collector_format {
    enum assembly_mode assembly_mode;
    bool is_csv;            /* options that name columns make it plain CSV */
    bool repeats_header;    /* so lines of numbers before one can be passed over */
    bool is_loose;          /* lines of other formats may pass for its own, so it is tried last */
    double instant_seconds; /* for row_assembler_set_instant, or 0 */
    size_t state_size;
    /* `first` is the first line that is not empty, and `rest` shows those after it. */
    enum format_match (*recognise)(const struct line *first, struct peek *rest);
    /* Takes a line that is not empty. The caller adds the file and line to its errors. */
    int (*take_line)(void *state, struct collector_context *context, const struct line *line,
                     struct error *err);
    /* For a format that has no lines: takes all the input instead. */
    int (*take_all)(void *state, struct collector_context *context, struct error *err);
    /* The rest may be NULL. This takes a line of the file that --header names, and returns 1 once
     * it needs no more. */
    int (*take_header)(void *state, struct collector_context *context, const struct line *line,
                       struct error *err);
    /* Returns how long a pipe must be silent for the round to end. */
    double (*pause_seconds)(const void *state);
    /* Called at the end of each round, the last included. */
    int (*end_round)(void *state, struct collector_context *context, struct error *err);
    int (*finish)(void *state, struct collector_context *context, struct error *err);
    void (*free)(void *state);
};

/* These return whether a column of this name tells the devices of nvidia-smi or sadf apart. */
bool nvidia_names_device(const char *name);
bool sysstat_names_device(const char *name);

/* Returns a pause_seconds for a round that has this many lines so far, given how many the round
 * before had, or 0. It is short if the round looks whole, and infinite if it is empty. */
double collector_pause_seconds(size_t lines, size_t previous_lines);
/* Gives a line to the collector, and returns what that does. It skips a bad line where that is
 * allowed, and otherwise adds the place to the error. */
MUST_CHECK int collector_take_line(const struct collector_format *collector, void *state,
                                   struct collector_context *context, const struct line *line,
                                   struct error *err);
/* Counts and reports the present line. Returns 0. */
int collector_skip(struct collector_context *context, const char *why);
/* Passes over a line that has no header above it, and says so once. Returns 0. */
int collector_await_header(struct collector_context *context);
void note_awaiting_header(const char *file);
/* Fails, as no header has come before the end of the file. */
int refuse_without_header(const char *file, struct error *err);
/* Drops the latest reading if it is the first, which holds means since boot. Returns 0. */
int collector_skip_since_boot(struct collector_context *context, bool *past_first);
/* Fails unless the record has as many fields as the header, empty ones at its end aside. */
MUST_CHECK int collector_expect_fields(const struct collector_context *context, size_t count,
                                       struct error *err);
/* Reads DATE CLOCK ZONE of the next line. Any part may be empty, and a zone that is the local one
 * is left to TZ. */
MUST_CHECK int collector_read_time(struct time_order *times, const char *date, const char *clock,
                                   const char *zone, double *seconds, struct error *err);
/* Returns the time of day, to a millisecond, for a line that has none. */
double collector_arrival_time(void);
