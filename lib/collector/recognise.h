/* Detects which collector wrote a file. */
#pragma once

#include "collector/format.h"

struct collector_options {
    const struct csv_options *csv;
    bool wide; /* as in struct read_options */
};

/* Sets `collector` on a match. `ended` says that no more input will come. It consumes only lines of
 * aligned numbers before the first header, as tail(1) gives them, and counts them in
 * `lines_passed`. After any, FORMAT_DIFFERS means that no header came. */
enum format_match collector_recognise(struct input *in, bool ended,
                                      const struct collector_options *options,
                                      uint64_t *lines_passed,
                                      const struct collector_format **collector);
/* Does the same for the file that --header names. */
enum format_match collector_recognise_header(struct input *in, bool ended,
                                             const struct collector_options *options,
                                             uint64_t *lines_passed,
                                             const struct collector_format **collector);
/* Returns whether a column of this name tells devices apart, in a format that has a line for
 * each. */
bool column_names_device(const char *name);
