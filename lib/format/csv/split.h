/* Splits one line into its fields, with libcsv. */
#pragma once

#include <csv.h>

#include "base/buf.h"

/* Zeroed means empty. */
struct csv_record {
    size_t count;
    struct buf texts; /* each field as UTF-8, ended by NUL */
    size_t *starts, capacity;
    const char *fault;
    struct csv_parser parser;
    bool ignores_quotes;
    bool parser_ready;
};

MUST_CHECK int csv_split(struct csv_record *record, const char *line, size_t length, char separator,
                         struct error *err);
/* Splits a header, which may begin with a hash, and finds its separator. */
MUST_CHECK int csv_split_header(struct csv_record *record, const char *line, size_t length,
                                char *separator, struct error *err);
/* Splits at runs of spaces and tabs, and ignores quotes. */
MUST_CHECK int split_words(struct csv_record *record, const char *line, size_t length,
                           struct error *err);
/* Joins the fields from `first` on with spaces, and returns the text in `to`. */
const char *join_words(struct buf *to, const struct csv_record *words, size_t first);
void csv_record_free(struct csv_record *record);

static inline char *csv_field(const struct csv_record *record, size_t index)
{
    return record->texts.data + record->starts[index];
}

/* Returns the place of the first field that has this text, or NOT_FOUND. */
size_t csv_field_index(const struct csv_record *record, const char *text);

/* Returns the most frequent separator. Ties go to the comma, then the tab, the semicolon and the
 * bar. */
char commonest_separator(const char *line, size_t length);
/* Returns the number of fields that are not empty. */
size_t csv_filled_fields(const struct csv_record *record);
/* Returns whether the record has this many fields, ignoring extra empty ones at its end. */
bool csv_has_fields(const struct csv_record *record, size_t count);
/* Fails unless it has. `may_skip` says that --skip-bad applies to the file. */
MUST_CHECK int csv_expect_fields(const struct csv_record *record, size_t count, bool may_skip,
                                 struct error *err);
