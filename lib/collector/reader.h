/* Reads the rows of a collector's output. */
#pragma once

#include "collector/recognise.h"

struct collector_reader;

/* `lines_passed` is the count from collector_recognise. */
struct collector_reader *collector_reader_new(const struct collector_format *collector,
                                              struct input *in,
                                              const struct collector_options *options,
                                              uint64_t lines_passed);
void collector_reader_free(struct collector_reader *reader);
/* Takes the header from another file, in which the collector has been recognised. */
MUST_CHECK int collector_reader_load_header(struct collector_reader *reader, struct input *in,
                                            struct error *err);

/* Returns what row_assembler_next does, reading input as needed. */
MUST_CHECK enum read_status collector_reader_next(struct collector_reader *reader, bool wait,
                                                  struct row *row, struct error *err);
/* Returns the number of the line that the latest row came from, or 0 if it came from several. */
uint64_t collector_reader_line(const struct collector_reader *reader);
