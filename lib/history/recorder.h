/* Writes rows into a history on a thread of its own, so that a disk that is full or hangs stops
 * nothing else. */
#pragma once

#include "frame/sink.h"

struct history_options {
    const char *folder, *name;
    double most_bytes, most_seconds; /* of the whole folder */
};

/* Finishing it fails if rows were lost, unless a signal has ended the input. The options must
 * outlive the program. */
struct sink *recorder_new(const struct history_options *options, struct error *err);
