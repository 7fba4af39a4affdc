/* Puts the samples of one source's files in order of time. It leaves out a row whose time is far
 * from those around it and what an earlier file has given, and turns round a file that is newest
 * first. It looks ahead only at a file's start, and after a jump in a node's time. */
#pragma once

#include "stream/long_to_wide.h"

struct sequencer;

/* `trusts_nodes` says that no option will give the rows another node. */
struct sequencer *sequencer_new(bool trusts_nodes);
/* Says how many rows were left out. */
void sequencer_free(struct sequencer *self);
/* Reads as source_next does. After READ_END it takes the rows of the next file. */
MUST_CHECK enum read_status sequencer_next(struct sequencer *self, struct long_to_wide *rows,
                                           const struct input *in, bool wait, struct row *row,
                                           struct error *err);
