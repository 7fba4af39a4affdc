/* Matches a kernel message against a pattern, and fills in a template with what it captured.
 * vitals-rules(5) describes both. */
#pragma once

#include <stdbool.h>

#include "base/buf.h"

struct capture {
    const char *text;
    size_t length;
};

/* Only the letters of the pattern that matched are set. */
struct captures {
    struct capture of_letter['z' - 'a' + 1];
};

/* What a pattern does not capture is empty. */
static inline struct capture captured(const struct captures *captures, char letter)
{
    struct capture capture = captures->of_letter[letter - 'a'];
    return capture.text ? capture : (struct capture){"", 0};
}

/* Fails unless the pattern is well formed, and the template has only letters that it captures. The
 * other functions rely on that. */
MUST_CHECK int pattern_check(const char *pattern, struct error *err);
MUST_CHECK int template_check(const char *template, const char *pattern, struct error *err);

/* Some messages start with a process's name, which its user chooses. So that no name can pass for
 * a message, a pattern matches only if its literal text reaches further than a name can, or to the
 * message's end. */
bool pattern_match(const char *pattern, const char *message, struct captures *captures);

/* These two rule out most messages at less cost than a match. The first returns whether a message
 * that starts with this byte could match. The second returns the longest text that every matching
 * message holds, which the caller frees. */
bool pattern_may_start_with(const char *pattern, char first);
char *pattern_needle(const char *pattern);

/* Appends the template as UTF-8. */
void pattern_fill(struct buf *to, const char *template, const struct captures *captures);
