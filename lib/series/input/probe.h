/* Looks into a file to tell what it holds, of which node, and from when. */
#pragma once

#include "frame/keys.h"
#include "stream/source.h"

enum log_kind { LOG_OF_SAMPLES, LOG_OF_STATES, LOG_OF_EVENTS, LOG_OF_FINDINGS, LOG_OF_DRAINS };

/* It tells of the file's first rows, or of all once it `is_whole`. */
struct probe {
    enum log_kind kind;
    struct span span; /* NaN if there is no time */
    char *node;       /* the first in the alphabet, or NULL */
    bool has_several_nodes, is_whole;
    bool is_pipe; /* which cannot be read twice, so nothing is known of it */
};

/* A file, and how to read it. */
struct probed_file {
    const char *path, *name; /* the name is as for source_open */
    const struct read_options *options;
};

/* What a file's first rows hold. Zeroed at the start. */
struct opening {
    struct names metrics; /* without their devices */
    bool is_of_states;    /* set only if it was asked to look for them */
    bool is_empty, is_of_findings, is_of_spans;
    bool is_made_of_samples; /* verdicts or events, as in a history */
    const char *flaw;        /* why they are no samples, or NULL */
};

/* The probe starts with no span. Fails if the file cannot be read. The caller frees `node` and the
 * metrics either way. */
MUST_CHECK int probe_file(struct probed_file file, bool seeks_states, struct probe *probe,
                          struct opening *opening, struct error *err);
/* Makes the probe whole. An error is left for the real reading to report. */
void probe_to_end(struct probed_file file, struct probe *probe);
/* Returns whether two files have the same values at the times that both have, and some at all. */
bool files_agree(struct probed_file a, struct probed_file b);

/* Returns the level of a cell in a table of service states, or STATE_UNKNOWN + 1 if it holds
 * something else. A missing value is NOT_FOUND. */
size_t state_in(const struct row *row, const struct column *column);
