/* Reads files in turn, and keeps each node's samples in order of time. It leaves out a row whose
 * time is far from those around it and what has been given before, and turns round a file that is
 * newest first. It looks ahead only at a file's start, and after a jump in a node's time. */
#pragma once

#include "series/input/node_names.h"
#include "stream/reader.h"

/* What the sequencers of one run share. Zeroed, but for the first, at the start. */
struct sequencing {
    /* Each job has a series of its own, and one time may have been recorded in several runs. */
    bool keeps_runs;
    struct node_names nodes;
    size_t strays, repeats;
};

/* Says how many rows were left out. */
void sequencing_end(struct sequencing *shared);

struct sequencer;

/* It owns the reader. */
struct sequencer *sequencer_new(struct reader *reader, struct sequencing *shared);
void sequencer_free(struct sequencer *self);
struct reader *sequencer_reader(const struct sequencer *self);
/* Reads as source_next does. */
MUST_CHECK enum read_status sequencer_next(struct sequencer *self, bool wait, struct row *row,
                                           struct error *err);
