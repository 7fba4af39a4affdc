/* Numbers to and from text, exactly and whatever the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { NUMBER_TEXT_BYTES = 32 };

/* Above this, not every integer is a double. */
#define MAX_EXACT_INTEGER (UINT64_C(1) << 53)

/* Parses a decimal number with an optional exponent, or nan or inf. The whole text must be the
 * number. */
bool parse_number(const char *text, double *value);
/* Parses an unsigned integer that fits in 64 bits. */
bool parse_count(const char *text, uint64_t *count);
/* Parses t, true, f or false, in any letter case, as 1 or 0. */
bool parse_truth(const char *text, double *value);
/* Returns whether the text is empty, or a usual spelling of a missing value. */
bool means_missing(const char *text);

/* Does the same for a key, but only for spellings that are unlikely to name a label or a node.
 * "None" may be a name. */
bool means_missing_key(const char *text);
enum { LONGEST_MISSING_KEY = 4 };

/* Writes the shortest text that reads back to the same bits, and returns its length. */
size_t format_number(double value, char text[NUMBER_TEXT_BYTES]);
size_t format_count(uint64_t count, char text[NUMBER_TEXT_BYTES]);

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* Returns the length of the space at the start of the text, or 0. No-break and thin spaces count,
 * as locales put them in numbers. */
static inline size_t space_length(const char *at)
{
    if (*at != '\xc2' && *at != '\xe2')
        return *at == ' ';
    return strncmp(at, "\u00a0", 2) == 0                                    ? 2
           : strncmp(at, "\u202f", 3) == 0 || strncmp(at, "\u2009", 3) == 0 ? 3
                                                                            : 0;
}

static inline const char *after_spaces(const char *at)
{
    while (space_length(at))
        at += space_length(at);
    return at;
}

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                       1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

/* Reads -?DIGITS(.DIGITS)? if one division gives its value exactly. Returns where it ends, or NULL
 * if the text needs parse_number. */
static inline const char *scan_plain_number(const char *at, double *value)
{
    bool negative = *at == '-';
    const char *start = at += negative;
    uint64_t digits = 0;
    for (; is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    const char *point = at;
    if (*at == '.')
        for (at++; is_digit(*at); at++)
            digits = digits * 10 + (uint64_t)(*at - '0');
    if (point == start || at - start > 19 || digits > MAX_EXACT_INTEGER)
        return NULL;
    double size = (double)(int64_t)digits;
    if (at != point)
        size /= powers_of_ten[at - point - 1];
    *value = negative ? -size : size;
    return at;
}

/* Rounds to the seven digits that a float holds. More would show as noise in 0.1. */
double tidy_float(double value);
