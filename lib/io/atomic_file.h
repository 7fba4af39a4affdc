/* Atomic replacement of a file: it gets its name only once it is complete, so a failed run leaves
 * the old one. */
#pragma once

#include "base/error.h"

struct atomic_file {
    int fd;
    char *target;    /* NULL for a device or pipe, which is written directly */
    char *temporary; /* NULL while the file has no name */
};

/* Also removes what a killed run left beside the target. */
MUST_CHECK int atomic_file_open(struct atomic_file *file, const char *path, struct error *err);
/* Syncs the file and gives it the target's name. */
MUST_CHECK int atomic_file_commit(struct atomic_file *file, struct error *err);
/* Discards the file unless it was committed. */
void atomic_file_close(struct atomic_file *file);

/* Removes the temporary names of the open replacements. Safe in a signal handler. */
void atomic_file_abandon(void);

/* Keeps other runs from a file that this one will replace. Zeroed means that nothing is held. */
struct file_claim {
    char *lock_name;
    int fd;
};

/* Fails if another run has claimed the file. */
MUST_CHECK int file_claim_take(struct file_claim *claim, const char *path, struct error *err);
void file_claim_release(struct file_claim *claim);

/* Opens an unnamed temporary file in $TMPDIR, and returns its descriptor. */
MUST_CHECK int open_scratch_file(struct error *err);
