/* What a CSV header means: which columns are keys, and where each one's cells go in a row. */
#pragma once

#include "format/csv/headings.h"
#include "frame/row.h"
#include "text/locale_guess.h"
#include "text/repeated_hour.h"

struct csv_options {
    const char *time, *node, *job; /* names of the key columns, where they are not the usual ones */
    bool all_text;                 /* every column but the times is a text key */
    bool words_may_follow;         /* a column of numbers that meets a word turns to text */
    bool keep_device_lines;        /* leave the lines of sadf and nvidia-smi as they are */
    bool skip_bad;                 /* count and skip a bad line rather than fail */
    bool no_fast_path;             /* for tests */
    unsigned threads;              /* that may parse a large file */
};

enum csv_use {
    USE_IGNORED,
    USE_TIME,
    USE_KEY,
    USE_TEXT,
    USE_UNDECIDED, /* a double, unless its first value turns out to be text */
    USE_DOUBLE,
    USE_COUNTER,
    USE_ARRAY, /* LDMS's 3:9:4 */
};

struct csv_column {
    char *name;
    enum csv_use use;
    bool inexact;   /* was a counter, until it met a fraction */
    bool has_units; /* its first value had one, so it may yet be text */
    bool is_job;
    bool in_milliseconds;  /* of a time */
    uint32_t run;          /* consecutive doubles from this column on */
    uint32_t slot, length; /* length is an array's */
};

struct csv_layout {
    struct csv_column *columns;
    size_t count;
    uint32_t *unneeded;    /* how many columns from each on need no value; NULL if all do */
    struct names headings; /* as the file spells them */
    bool ldms, words_may_follow;
    struct locale_guess locale;
    struct time_order times;
    char zone[8];          /* of the times, if their heading gives it, as +0530 */
    size_t date_column;    /* the date for a time of day, or NOT_FOUND */
    struct schema *schema; /* NULL if it must be rebuilt */
};

MUST_CHECK int csv_layout_init(struct csv_layout *layout, const struct csv_record *header,
                               char separator, const struct csv_options *options,
                               struct error *err);
/* Builds the schema, and sets the slots, from the columns' present uses. */
MUST_CHECK int csv_layout_build(struct csv_layout *layout, struct error *err);
void csv_layout_mark_unneeded(struct csv_layout *layout, struct column_test needed);
void csv_layout_free(struct csv_layout *layout);

/* Returns whether a line among the data is another header. */
bool csv_is_header(const struct csv_layout *layout, const struct csv_record *record);
