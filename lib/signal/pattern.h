/* The parts of a column's name, and the patterns of collector/meanings.h that match it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WILDCARDS "*$@"

enum { METRIC_KEY_BYTES = 256 };

/* Returns the "::SOURCE" at the end of a column's name, or the empty end of one that has none. */
const char *metric_source(const char *column);
/* Returns the end of the metric's own name, before its labels and its source. */
const char *metric_end(const char *column);
/* Gives a name or a pattern in lower case, without its {labels}, its DEVICE: and its #DEVICE.
 * Returns false if that is too long. */
bool metric_key(const char *name, char key[METRIC_KEY_BYTES]);
/* Sets `device` to what the pattern's `@` stands for. The values of several are joined by "/". */
bool pattern_matches(const char *pattern, const char *name, bool in_any_case, char *device,
                     size_t size);

/* A Bloom filter of the pairs of adjacent bytes in a name, or in a pattern's literal parts. */
struct byte_pairs {
    uint64_t bits[2];
};

struct byte_pairs byte_pairs_of(const char *text, bool is_pattern);

/* Returns false only if pattern_matches would, and far sooner. */
static inline bool pattern_may_match(struct byte_pairs pattern, struct byte_pairs name)
{
    return ((pattern.bits[0] & ~name.bits[0]) | (pattern.bits[1] & ~name.bits[1])) == 0;
}
