/* Reads the small text files of /proc and /sys, and picks numbers out of them. */
#pragma once

#include <glob.h>
#include <limits.h>

#include "base/buf.h"
#include "frame/row.h"

struct kernel_files {
    const char *proc, *sys; /* the two directories */
    struct buf text;
};

/* Replaces the buffer's content with the file's, and returns it; or returns NULL and sets errno. */
char *read_text_file(struct buf *text, const char *path);
/* Does the same for a name under /proc. The text is valid until the next read. */
char *read_proc_file(struct kernel_files *files, const char *name);
/* Returns the paths that are the directory and then match the pattern. The caller frees them. */
glob_t find_paths(const char *directory, const char *pattern);
/* Formats a path into `path`, and returns it. One that is too long becomes empty. */
char *format_path(char path[PATH_MAX], const char *format, ...) PRINTF_LIKE(2);

/* Cuts the text at blanks and line ends. Returns the number of words, which is at most `most`. */
size_t first_words(char *text, char **words, size_t most);
/* Returns the integer that the text starts with, after any blanks. Returns MISSING_COUNT if there
 * is none, or if the text is NULL. */
uint64_t leading_count(const char *text);
/* Does the same for what follows the first `label` in the text. */
uint64_t count_after(const char *text, const char *label);
/* Returns the decimal number that the text starts with, or NaN. The text may be NULL. */
double leading_number(const char *text);
/* Returns whether one of the shell patterns, which end with NULL, matches the name. */
bool matches_any(const char *const *patterns, const char *name);

static inline double count_as_number(uint64_t count)
{
    return count == MISSING_COUNT ? NAN : (double)count;
}
