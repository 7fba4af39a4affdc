/* A site's statement that some faults are known, and are to be lowered to info. */
#pragma once

#include "base/error.h"

enum silence_key { SILENCE_NODE, SILENCE_PROGRAM, SILENCE_USER, SILENCE_DEVICE, SILENCE_KEYS };

struct silence_rule {
    char *check;                  /* a pattern, like the others */
    char *patterns[SILENCE_KEYS]; /* NULL for any */
    double until;
    char *place; /* FILE:LINE */
};

/* A fault, as far as a silence can tell it from others. A text that is not known is NULL. */
struct silence_subject {
    const char *check, *texts[SILENCE_KEYS];
    double time;
};

/* Reads what follows the word `silence`. Free the rule even if it fails. */
MUST_CHECK int silence_rule_parse(struct silence_rule *rule, const char *text, struct error *err);
bool silence_rule_matches(const struct silence_rule *rule, const struct silence_subject *subject);
void silence_rule_free(struct silence_rule *rule);
