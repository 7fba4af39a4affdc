/* Finds the files that one collector wrote: those of one name, but for its numbers, and those that
 * have most of their metrics in common. */
#pragma once

#include "series/input/log_set.h"

/* Zeroed means empty. */
struct families {
    struct names *metrics; /* of each one's first file */
    size_t count;
    struct names logs; /* the names of the files so far */
    size_t *of_log;
    size_t log_capacity;
};

/* Returns the file's family. It may take the metrics over, and leave them empty. */
size_t families_add(struct families *families, const struct log_file *file, struct names *metrics);
void families_free(struct families *families);

/* Returns the base name without what rotation and compression add. The caller frees it. */
char *log_name_of(const char *path);
/* Sets `log` from the path and the stem. */
void name_log(struct log_file *file);
void remove_digits(char *text);
