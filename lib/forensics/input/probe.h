/* Looks into a file to tell what it holds. */
#pragma once

#include "frame/keys.h"
#include "stream/source.h"

enum log_kind { LOG_OF_SAMPLES, LOG_OF_STATES, LOG_OF_EVENTS };

struct probe {
    enum log_kind kind;
    struct span
        span;   /* of its first row and, after probe_to_end, of all; NaN if there is no time */
    char *node; /* of its first row, or NULL */
    uint64_t columns; /* a hash of their names; 0 if they are not known */
};

/* A pipe cannot be read twice, so it is taken to hold samples. Fails if the file holds nothing that
 * an investigation can use. The caller frees `node`. */
MUST_CHECK int probe_file(const char *path, const struct read_options *options, struct probe *probe,
                          struct error *err);
/* Finds the time of the last row. An error is left for the real reading to report. */
void probe_to_end(const char *path, const struct read_options *options, struct probe *probe);

/* Returns the level of a cell in a table of service states, or STATE_UNKNOWN + 1 if it holds
 * something else. A missing value is NOT_FOUND. */
size_t state_in(const struct row *row, const struct column *column);
