/* Reads the frames of vitals-stream(5), and checks them against the end markers. */
#pragma once

#include "base/input.h"
#include "frame/row.h"

struct decoder;

struct decoder *decoder_new(struct input *in);
void decoder_free(struct decoder *decoder);

/* With READ_HEADER only row->schema is set. The row is valid until the next call. */
MUST_CHECK enum read_status decoder_next(struct decoder *decoder, bool wait, struct row *row,
                                         struct error *err);
/* Rows given so far. */
uint64_t decoder_rows(const struct decoder *decoder);
