/* Notices a program whose ranks stay busy while the output that it used to write has stopped. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeroed at the start. */
struct output_history {
    size_t writes; /* scans in which it wrote */
    double first_write, last_write, longest_pause;
    double still_since, size; /* since when it has shown no progress, and its memory then */
};

/* What a program did in one scan. */
struct program_activity {
    size_t busy_processes;
    bool has_written, has_new_process;
    double size;
};

/* Returns for how many seconds it has spun, or 0. */
double follow_spin(struct output_history *history, struct program_activity activity, double now);
